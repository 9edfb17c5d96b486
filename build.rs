fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // The tests embed these folders, and cargo would not notice a new file in them.
    println!("cargo::rerun-if-changed=tests/cases");
    println!("cargo::rerun-if-changed=tests/programs");
    if std::env::var("TARGET").is_ok_and(|target| target.starts_with("wasm32")) {
        // wasm-bindgen reads this section, which stripping would remove.
        println!("cargo::rustc-link-arg=--keep-section=target_features");
        // The front ends recurse as deep as docs/limits.md allows, which needs more than wasm's
        // usual megabyte.
        println!("cargo::rustc-link-arg=-zstack-size={}", 8 << 20);
    }
}
