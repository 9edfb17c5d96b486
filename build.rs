fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("TARGET").is_ok_and(|target| target.starts_with("wasm32")) {
        // wasm-bindgen reads this section, which stripping would remove.
        println!("cargo::rustc-link-arg=--keep-section=target_features");
        // The front ends recurse as deep as docs/limits.md allows, which needs more than wasm's
        // usual megabyte.
        println!("cargo::rustc-link-arg=-zstack-size={}", 8 << 20);
    }
}
