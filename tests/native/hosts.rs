//! What host code does wrong, and what is said of it.

use crate::program;
use base::finding::Kind;
use engine::Backend;
use expect_test::{Expect, expect};
use experiment::Experiment;

const KERNEL: &str = "__global__ void bump(int *v) { v[threadIdx.x]++; }\n";

/// Runs `body` as that of `main`, which is on line 2.
fn check(body: &str, expected: Expect) {
    check_source(&format!("{KERNEL}int main() {{ {body} }}"), expected);
}

fn check_source(source: &str, expected: Expect) {
    let report = crate::step(&program(source));
    let mut text = String::new();
    for finding in &report.findings {
        let line = format!("{} {:?}: {}", finding.kind.name(), finding.lines, finding.message);
        text += &textwrap::fill(&line, textwrap::Options::new(84).subsequent_indent("  "));
        text.push('\n');
    }
    if let Some(run) = report.program {
        text += &format!("{}{}{}\n", run.stdout, run.stderr, run.ending());
    }
    expected.assert_eq(&text);
}

#[test]
fn an_overrun_names_its_array_or_its_allocation() {
    check(
        "int a[4]; for (int i = 0; i <= 4; i++) a[i] = i;",
        expect![[r#"
        out-of-bounds [2]: The host writes `a[4]`, but `a` has 4 elements.
        Stopped before its end.
    "#]],
    );
    check(
        "int *p = (int *)malloc(10); p[2] = 1;",
        expect![[r#"
            out-of-bounds [2]: The host writes bytes 8 to 11 of host memory (`malloc` on line
              2), which has 10 bytes.
            Stopped before its end.
        "#]],
    );
    check(
        "int *p = new int[3]; return p[-1];",
        expect![[r#"
            out-of-bounds [2]: The host reads bytes -4 to -1 of host memory (`new` on line 2),
              which has 12 bytes.
            Stopped before its end.
        "#]],
    );
    check(
        "char s[4]; strcpy(s, \"four\");",
        expect![[r#"
            out-of-bounds [2]: The host writes bytes 0 to 4 of the host's variable `s`, which
              has 4 bytes.
            Stopped before its end.
        "#]],
    );
    check(
        "char s[4]; sprintf(s, \"%d\", 1000);",
        expect![[r#"
            out-of-bounds [2]: The host writes bytes 0 to 4 of the host's variable `s`, which
              has 4 bytes.
            Stopped before its end.
        "#]],
    );
    check(
        "char s[2] = {'a', 'b'}; puts(s);",
        expect![[r#"
        out-of-bounds [2]: The host reads `s[2]`, but `s` has 2 elements.
        Stopped before its end.
    "#]],
    );
    check(
        "int a[4]; memset(a, 0, -1);",
        expect![[r#"
            out-of-bounds [2]: The host writes bytes 0 to 4,294,967,294 of the host's variable
              `a`, which has 16 bytes.
            Stopped before its end.
        "#]],
    );
}

#[test]
fn a_pointer_to_nothing_stops_the_program() {
    check(
        "puts(\"before\"); int *p = NULL; *p = 1;",
        expect![[r#"
        host-error [2]: The host writes through a null pointer.
        before
        Stopped before its end.
    "#]],
    );
    check(
        "int *p = (int *)malloc(4);\nfree(p);\nreturn *p;",
        expect![[r#"
        host-error [2, 3, 4]: The host reads memory that was freed on line 3.
        Stopped before its end.
    "#]],
    );
    check_source(
        "int *gone() { int x = 1; return &x; }\nint main() { return *gone(); }",
        expect![[r#"
            host-error [1, 2]: The host reads the host's variable `x`, whose function has
              returned.
            Stopped before its end.
        "#]],
    );
    check(
        "return *(int *)0x123456789000;",
        expect![[r#"
        host-error [2]: The host reads through a pointer that was never given a value.
        Stopped before its end.
    "#]],
    );
}

#[test]
fn host_and_device_memory_are_kept_apart() {
    check(
        "int *d; cudaMalloc(&d, 4);\nreturn *d;",
        expect![[r#"
            host-error [2, 3]: The host reads device memory (`cudaMalloc` on line 2), which only
              a kernel can reach.
            Stopped before its end.
        "#]],
    );
    check(
        "int h[1] = {0};\nbump<<<1, 1>>>(h);",
        expect![[r#"
            host-error [2, 3]: This launch passes the host's variable `h` as `v`, and a kernel
              cannot reach that.
            Exited with 0.
        "#]],
    );
    check(
        "int *d; cudaMalloc(&d, 4); cudaFree(d);\nbump<<<1, 1>>>(d);",
        expect![[r#"
            host-error [2, 3]: This launch passes memory that was freed on line 2 as `v`, and a
              kernel cannot reach that.
            Exited with 0.
        "#]],
    );
    check(
        "bump<<<1, 1>>>(NULL);",
        expect![[r#"
        out-of-bounds [1]: Lane 0 reads through a null pointer.
        Exited with 0.
    "#]],
    );
    check_source(
        "__device__ int total;\nint main() { total = 1; }",
        expect![[r#"
            host-error [1, 2]: The host writes the device variable `total`, which only a kernel
              can reach.
            Stopped before its end.
        "#]],
    );
    // A pointer that the kernel never follows may lead anywhere.
    check_source(
        "__global__ void k(int *p) {}\nint main() { int h; k<<<1, 1>>>(&h); }",
        expect![[r#"
            Exited with 0.
        "#]],
    );
}

#[test]
fn memory_is_freed_once_and_by_its_own_function() {
    check(
        "int *d; cudaMalloc(&d, 4); free(d);",
        expect![[r#"
        host-error [2]: `free` is given device memory (`cudaMalloc` on line 2).
        Exited with 0.
    "#]],
    );
    check(
        "int *p = (int *)malloc(8); free(p);\nfree(p);",
        expect![[r#"
        host-error [2, 3]: `free` is given memory that was freed on line 2.
        Exited with 0.
    "#]],
    );
    check(
        "int *p = new int(7); printf(\"%d \", *p); free(p);",
        expect![[r#"
        host-error [2]: `free` is given host memory (`new` on line 2).
        7 Exited with 0.
    "#]],
    );
    check(
        "int x; free(&x); free(NULL); cudaFree(NULL);",
        expect![[r#"
        host-error [2]: `free` is given the host's variable `x`, which it cannot free.
        Exited with 0.
    "#]],
    );
}

#[test]
fn a_copy_is_checked_at_both_ends() {
    let start = "int h[8] = {}, *d; cudaMalloc(&d, 32);\n";
    check(
        &format!("{start}cudaMemcpy(&d, h, 32, cudaMemcpyHostToDevice);"),
        expect![[r#"
            host-error [2, 3]: This copy writes bytes 0 to 31 of the host's variable `d`, which
              has 8 bytes.
            Exited with 0.
        "#]],
    );
    check(
        &format!("{start}cudaMemcpy(h, d, 32, cudaMemcpyHostToDevice);"),
        expect![[r#"
            host-error [3]: This copy is `cudaMemcpyHostToDevice`, but it goes from device
              memory (`cudaMalloc` on line 2) to the host's variable `h`.
            Exited with 0.
        "#]],
    );
    check(
        &format!("{start}cudaMemcpy(h, d, 32, cudaMemcpyDeviceToHost);"),
        expect![[r#"
            uninitialized-read [2, 3]: This copy reads device memory (`cudaMalloc` on line 2),
              which nothing has written.
            Exited with 0.
        "#]],
    );
    check(
        &format!("{start}cudaMemcpy(d, h, 8, cudaMemcpyDefault); bump<<<1, 3>>>(d);"),
        expect![[r#"
            uninitialized-read [1, 3]: Lane 2 reads `v[2]`, which nothing has written since it
              was allocated.
            Exited with 0.
        "#]],
    );
}

#[test]
fn the_host_waits_before_it_sees_what_a_kernel_did() {
    let start = "int *m; cudaMallocManaged(&m, 4); *m = 1;\nbump<<<1, 1>>>(m);\n";
    check(
        &format!("{start}return *m;"),
        expect![[r#"
            host-error [2, 3, 4]: The host reads memory (`cudaMallocManaged` on line 2) while a
              kernel may still be writing it.
            Stopped before its end.
        "#]],
    );
    check(
        &format!("{start}cudaDeviceSynchronize(); return *m;"),
        expect![[r#"
        Exited with 2.
    "#]],
    );
    check_source(
        "__global__ void k() { printf(\"hi\\n\"); }\nint main() { k<<<1, 1>>>(); }",
        expect![[r#"
            host-error [2]: The program ends without waiting for this launch, so what the kernel
              prints is lost.
            Exited with 0.
        "#]],
    );
}

#[test]
fn a_format_is_held_to_its_arguments() {
    check(
        "printf(\"%d %f %d\\n\", 1.5, 2);",
        expect![[r#"
            host-error [2]: `%d` is given a floating-point number, so a real program prints
              nonsense there. Lanelab prints `?`.
            ? ? ?
            Exited with 0.
        "#]],
    );
    check(
        "printf(\"100%\\n\"); printf(\"5%\"); printf(\" %s\\n\", (char *)0);",
        expect![[r#"
        100%
        5% (null)
        Exited with 0.
    "#]],
    );
}

#[test]
fn what_the_language_leaves_undefined_is_reported() {
    check(
        "int zero = rand() * 0; return 1 / zero * 0;",
        expect![[r#"
        host-error [2]: In `1 / zero`, the host divides by zero.
        Exited with 0.
    "#]],
    );
    check(
        "assert(rand() < 0); puts(\"after\");",
        expect![[r#"
        host-error [2]: In `assert(rand() < 0)`, the host fails this assertion.
        Exited with 134.
    "#]],
    );
}

#[test]
fn a_program_that_does_not_end_is_stopped() {
    check_source(
        "int deep(int n) { return 1 + deep(n + 1); }\nint main() { return deep(0); }",
        expect![[r#"
            step-limit [1]: Calls are nested so deeply here that Lanelab's stack is full.
            Stopped before its end.
        "#]],
    );
    check(
        "float big[3000000]; big[rand() % 2] = 1;",
        expect![[r#"
            host-error [2]: This function's variables take 12,000,064 bytes, and the stack of 8
              MiB has no room for them.
            Stopped before its end.
        "#]],
    );
    check(
        "char *p = (char *)malloc(1 << 26);\nwhile (true) memset(p + rand() % 2, 0, 0), clock();",
        expect![[r#"
            step-limit [3]: This loop had not ended after the host had made 4,294,967,296 passes
              of its loops.
            Stopped before its end.
        "#]],
    );
    check(
        "for (;;) malloc(1 << 28);",
        expect![[r#"
            unsupported [2]: Lanelab does not run a program that needs this much memory: it has
              1,536 MiB and asks for 256 more, where the limit is 1,536.
            Stopped before its end.
        "#]],
    );
    check_source(
        "__global__ void k(int *v) { while (v[0] == 0) {} }\n\
         int main() { int *d; cudaMalloc(&d, 4); cudaMemset(d, 0, 4); k<<<1, 1>>>(d); }",
        expect![[r#"
            step-limit [1]: This loop had not ended after 268,435,456 iterations on SIMD128, so
              it was stopped there.
            Stopped before its end.
        "#]],
    );

    let report = crate::step(&program("int main() { for (;;) printf(\"%900d\", 1); }"));
    assert_eq!(report.findings[0].kind, Kind::StepLimit);
    assert_eq!(report.program.unwrap().exit_code, None);
}

#[test]
fn a_long_loop_in_one_thread_is_no_runaway() {
    check_source(
        "__global__ void k(int *v, int n) { for (int i = 0; i < n; i++) v[0] += i & 1; }\n\
         int main() { int *m; cudaMallocManaged(&m, 4); *m = 0; k<<<1, 1>>>(m, 4000000);\n\
         cudaDeviceSynchronize(); printf(\"%d\\n\", *m); }",
        expect![[r#"
            2000000
            Exited with 0.
        "#]],
    );
}

#[test]
fn new_runs_constructors_and_a_kernel_cannot_use_it() {
    check_source(
        "struct P { int x = 3; float y; };\n\
         int main() { P *all = new P[2], *one = new P{4, 0.5f};\n\
         float **rows = new float *[2](); \
         printf(\"%d %d %g %d\\n\", all[1].x, one->x, one->y, !rows[1]);\n\
         delete[] all; delete one; delete[] rows; }",
        expect![[r#"
            3 4 0.5 1
            Exited with 0.
        "#]],
    );
    check_source(
        "__global__ void k() { int *p = new int; }\nint main() { k<<<1, 1>>>(); }",
        expect![[r#"
            unsupported [1]: Lanelab does not run `new` and `delete` inside a kernel.
            Stopped before its end.
        "#]],
    );
}

#[test]
fn a_finding_in_a_header_names_that_file() {
    let mut experiment =
        program("#include \"lib/checks.h\"\nint main() { int a[2]; return last(a, 2); }");
    experiment.files.insert("lib/checks.h".into(), "#include \"inner.h\"".into());
    experiment
        .files
        .insert("lib/inner.h".into(), "\n\nint last(int *a, int n) { return a[n]; }".into());
    let finding = &crate::step(&experiment).findings[0];
    assert_eq!((finding.kind, finding.file.as_deref()), (Kind::OutOfBounds, Some("lib/inner.h")));
    assert!(finding.lines.contains(&3), "{finding:?}");
}

#[test]
fn only_cuda_has_programs() {
    let experiment =
        Experiment { language: experiment::Language::Opencl, ..program("int main() {}") };
    let refusal = lanelab::cli::run(&experiment, Backend::Step).unwrap_err();
    assert!(refusal.starts_with("Only CUDA has whole programs"), "{refusal}");
}

#[test]
fn a_launch_with_two_brackets_is_no_function_pointer() {
    check(
        "int *v; bump<<1, 32>>(v);",
        expect![[r#"
        compile-error [2]: A launch has three brackets on each side: `bump<<<…>>>(…)`.
    "#]],
    );
}

#[test]
fn static_and_dynamic_shared_memory_count_together() {
    let source = "__global__ void k() { __shared__ char a[40000]; extern __shared__ char b[];
            a[0] = b[0] = 1; }
        int main() { k<<<1, 1, 9152>>>(); printf(\"%d \", cudaGetLastError());
            k<<<1, 1, 9153>>>(); printf(\"%d\\n\", cudaGetLastError()); }";
    check_source(
        source,
        expect![[r#"
        host-error [4]: This launch fails, and its kernel never runs: a block would have
          49,153 bytes of shared memory, and the limit is 48 KiB.
        0 1
        Exited with 0.
    "#]],
    );
}

#[test]
fn a_fault_of_a_kernel_that_is_launched_again_names_its_launch() {
    check(
        "int *v; cudaMalloc(&v, 16); cudaMemset(v, 0, 16);
         for (int n = 1; n < 7; n++) bump<<<1, n>>>(v);",
        expect![[r#"
            out-of-bounds [1]: Lane 4 reads `v[4]`, but `v` has 4 elements. This is in launch 5
              of 6.
            Exited with 0.
        "#]],
    );
}
