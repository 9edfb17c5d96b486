use serde_json::Value;
use std::process::Command;

/// The exit status, standard output and standard error.
pub fn lanelab(arguments: &[&str]) -> (i32, String, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_lanelab")).args(arguments).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, err)
}

pub fn scratch(name: &str, text: &str) -> String {
    let path = format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&path, text).unwrap();
    path
}

#[test]
fn a_correct_kernel_exits_with_0_and_reports_its_outputs() {
    for backend in ["step", "simd", "gpu"] {
        let (status, out, _) = lanelab(&["run", "lessons/tree-sum/wgsl.json", "--backend", backend, "--json"]);
        let report: Value = serde_json::from_str(&out).unwrap();
        assert_eq!(
            (status, &report["backend"], &report["outputs"]["total"]["u32"][0]),
            (0, &backend.into(), &80.into())
        );
    }
}

#[test]
fn a_fault_exits_with_1_and_shows_its_lines() {
    let (status, out, _) = lanelab(&["run", "tests/cases/wgsl-faults/reverse-tile-missing-barrier.json"]);
    assert_eq!(status, 1);
    assert!(
        out.contains("data-race") && out.contains("reverse-tile-missing-barrier.wgsl:") && out.contains('^'),
        "{out}"
    );
}

#[test]
fn what_cannot_be_read_exits_with_2_and_says_why() {
    let kernel =
        "@group(0) @binding(0) var<storage, read_write> out: u32; @compute @workgroup_size(1) fn main() { out = 1; }";
    for (fields, reason) in [
        (r#""worgroups": [1]"#, "worgroups"),
        (r#""args": {"outt": {"u32": [0]}}"#, "`outt`: is that misspelt"),
        (r#""args": {"out": {"u32": [-1]}}"#, "does not fit u32"),
        (r#""args": {"out": {"u32": {"len": 4000000000}}}"#, "limit"),
        (r#""version": 2"#, "version 2"),
    ] {
        let file = scratch("unreadable.json", &format!(r#"{{"language": "wgsl", "source": "{kernel}", {fields}}}"#));
        let (status, out, err) = lanelab(&["run", &file]);
        assert!(status == 2 && out.is_empty() && err.contains(reason), "{fields}: {err}");
    }
}

#[test]
fn an_endless_loop_never_reaches_the_gpu() {
    let kernel = "@group(0) @binding(0) var<storage, read_write> out: u32;
        @compute @workgroup_size(1) fn main() { while out != 7 { out += 2; } }";
    let (status, out, _) = lanelab(&["run", &scratch("endless.wgsl", kernel), "--backend", "gpu", "--json"]);
    assert!(status == 1 && out.contains("step-limit"), "{out}");
}
