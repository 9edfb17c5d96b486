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
        let (status, out, _) =
            lanelab(&["run", "lessons/tree-sum/wgsl.json", "--backend", backend, "--json"]);
        let report: Value = serde_json::from_str(&out).unwrap();
        assert_eq!(
            (status, &report["backend"], &report["outputs"]["total"]["u32"][0]),
            (0, &backend.into(), &80.into())
        );
    }
}

#[test]
fn a_fault_exits_with_1_and_shows_its_lines() {
    let (status, out, _) =
        lanelab(&["run", "tests/cases/wgsl-faults/reverse-tile-missing-barrier.json"]);
    assert_eq!(status, 1);
    assert!(
        out.contains("data-race")
            && out.contains("reverse-tile-missing-barrier.wgsl:")
            && out.contains('^'),
        "{out}"
    );
}

#[test]
fn what_cannot_be_read_exits_with_2_and_says_why() {
    let kernel = "@group(0) @binding(0) var<storage, read_write> out: u32; @compute \
                  @workgroup_size(1) fn main() { out = 1; }";
    for (fields, reason) in [
        (r#""worgroups": [1]"#, "worgroups"),
        (r#""args": {"outt": {"u32": [0]}}"#, "`outt`: is that misspelt"),
        (r#""args": {"out": {"u32": [-1]}}"#, "does not fit u32"),
        (r#""args": {"out": {"u32": {"len": 4000000000}}}"#, "limit"),
        (r#""version": 2"#, "version 2"),
    ] {
        let file = scratch(
            "unreadable.json",
            &format!(r#"{{"language": "wgsl", "source": "{kernel}", {fields}}}"#),
        );
        let (status, out, err) = lanelab(&["run", &file]);
        assert!(status == 2 && out.is_empty() && err.contains(reason), "{fields}: {err}");
    }
}

#[test]
fn an_endless_loop_never_reaches_the_gpu() {
    let kernel = "@group(0) @binding(0) var<storage, read_write> out: u32;
        @compute @workgroup_size(1) fn main() { while out != 7 { out += 2; } }";
    let (status, out, _) =
        lanelab(&["run", &scratch("endless.wgsl", kernel), "--backend", "gpu", "--json"]);
    assert!(status == 1 && out.contains("step-limit"), "{out}");
}

fn solution() -> String {
    std::fs::read_to_string("lessons/exercises/workgroup-sum/solution.cu").unwrap()
}

#[test]
fn a_broken_submission_costs_only_its_own_mark() {
    let head = "__global__ void sum(const unsigned *values, unsigned *out)";
    let files = [
        scratch("right.cu", &format!("\u{feff}{}", solution().replace('\n', "\r\n"))),
        scratch("hangs.cu", &format!("{head} {{ while (values[0]) out[threadIdx.x > 99] = 1; }}")),
        scratch("includes.cu", &format!("#include \"{}\"", scratch("other.cu", &solution()))),
        scratch("essay.txt", "I ran out of time."),
        "absent.cu".into(),
    ];
    let arguments =
        [&["grade", "workgroup-sum", "--json"][..], &files.each_ref().map(String::as_str)].concat();
    let (status, out, _) = lanelab(&arguments);
    let marks: Vec<Value> = serde_json::from_str(&out).unwrap();
    assert_eq!(
        marks.iter().map(|mark| mark["passed"] == true).collect::<Vec<_>>(),
        [true, false, false, false, false]
    );
    assert_eq!(
        (status, lanelab(&["grade", "lessons/exercises/workgroup-sum", &files[0]]).0),
        (1, 0)
    );
}

#[test]
fn marks_keep_a_file_name_as_text() {
    let marks =
        |format| lanelab(&["grade", "workgroup-sum", "--format", format, "=1+1,\u{1b}[2J.cu"]).1;
    assert!(marks("csv").lines().nth(1).unwrap().starts_with("\"'=1+1,"), "{}", marks("csv"));
    assert!(!marks("table").contains('\u{1b}') && !marks("csv").contains('\u{1b}'));
    assert_eq!(
        serde_json::from_str::<Value>(&marks("gradescope")).unwrap()["tests"][0]["status"],
        "failed"
    );
}

#[test]
fn a_link_holds_the_whole_experiment() {
    let (_, out, _) =
        lanelab(&["link", "lessons/tree-sum/cuda.json", "--site", "https://example.org/lab/"]);
    let link =
        protocol::link::Link::read(out.trim().strip_prefix("https://example.org/lab/").unwrap())
            .unwrap();
    let original = lanelab::cli::load("lessons/tree-sum/cuda.json".as_ref()).unwrap();
    assert_eq!((link.experiment.source, link.experiment.args), (original.source, original.args));
}

const TWO_KERNELS: &str = r#"
    __global__ void first(int *v) { v[threadIdx.x] = 1; }
    __global__ void second(int *v) { v[threadIdx.x] = 2; }
    int main(int count, char **words) {
        for (int i = 1; i < count; i++) printf("[%s]", words[i]);
        fputs("careful", stderr);
        return 3;
    }"#;

#[test]
fn a_program_has_its_own_arguments_output_and_exit_code() {
    let file = scratch("own-output.cu", TWO_KERNELS);
    let (status, out, err) = lanelab(&["run", &file, "--", "--json", "two words"]);
    assert_eq!((status, out.as_str()), (0, "[--json][two words]"));
    assert!(err.starts_with("careful\n") && err.contains("Exited with 3."), "{err}");

    let report: Value = serde_json::from_str(&lanelab(&["run", &file, "--json"]).1).unwrap();
    assert_eq!((&report["stderr"], &report["exit_code"]), (&"careful".into(), &3.into()));
}

#[test]
fn an_entry_runs_one_kernel_of_a_program_alone() {
    let file = scratch("one-kernel.cu", TWO_KERNELS);
    let (status, out, _) = lanelab(&["run", &file, "--entry", "first", "--json"]);
    let report: Value = serde_json::from_str(&out).unwrap();
    assert_eq!((status, &report["outputs"]["v"]["i32"][0]), (0, &1.into()));
    assert_eq!(report.get("stdout"), None);

    let (status, out, err) = lanelab(&["run", &file, "--entry", "frist"]);
    assert!(status != 0 && format!("{out}{err}").contains("`first`"), "{out}{err}");
}

#[test]
fn a_header_is_read_only_from_the_folders_that_were_given() {
    let folder = format!("{}/headers", env!("CARGO_TARGET_TMPDIR"));
    std::fs::create_dir_all(format!("{folder}/student")).unwrap();
    let outside = scratch("headers/answer.h", "#define ANSWER 42");
    for name in ["answer.h", "../answer.h", &outside] {
        let source = format!("#include \"{name}\"\nint main() {{ printf(\"%d\", ANSWER); }}");
        let file = scratch("headers/student/main.cu", &source);
        let (status, out, err) = lanelab(&["run", &file]);
        assert!(status == 1 && out.is_empty() && err.contains("is not among"), "{name}: {err}");
        assert_eq!(lanelab(&["run", &file, "-I", &folder]).1, "42", "{name}");
    }
}

#[test]
fn a_header_is_found_whatever_ends_the_lines() {
    scratch("line-ends.h", "#define ANSWER 42");
    let source = "// First.\r#include \"line-ends.h\"\rint main() { printf(\"%d\", ANSWER); }";
    assert_eq!(lanelab(&["run", &scratch("line-ends.cu", source)]).1, "42");
}

#[test]
fn only_the_stepper_promises_to_check_smaller_arrays() {
    let source = "__global__ void k(int *v) { v[blockIdx.x * 256 + threadIdx.x] = 1; }
        int main() { int *v; cudaMalloc(&v, 4 << 24); k<<<1 << 16, 256>>>(v); }";
    let file = scratch("partly-checked.cu", source);
    let promises = |backend| lanelab(&["run", &file, "--backend", backend]).2.contains("smaller");
    assert_eq!([promises("step"), promises("simd")], [true, false]);
}
