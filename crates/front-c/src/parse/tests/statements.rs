//! Statements.

use super::check_body as check;
use base::language::Language::{Amp, Cuda, Ispc, Opencl};
use expect_test::expect;

#[test]
fn an_else_belongs_to_the_nearest_if() {
    check(Opencl, "if (a) if (b) c; else d;", expect!["(if a then (if b then c else d))"]);
}

#[test]
fn loops() {
    check(
        Opencl,
        "for (int i = 0; i < n; i++) a;",
        expect!["{ i: i32 = 0; while (i < n) a then (i++) }"],
    );
    check(Opencl, "for (;;) break;", expect!["{ {}; while break }"]);
    check(
        Opencl,
        "while (a) continue; do b; while (c);",
        expect!["while a continue; do-while c b"],
    );
    check(Cuda, "for (auto &x : xs) a;", expect!["for x: &auto in xs a"]);
    check(
        Cuda,
        "\n#pragma unroll 2\nfor (;;);\n#pragma unroll\nfor (;;);",
        expect!["{ {}; unrolled by 2 while {} }; { {}; unrolled while {} }"],
    );
}

#[test]
fn a_loops_variable_ends_with_it() {
    check(Opencl, "for (int T;;) T * a; T * b;", expect!["{ T: i32; while (T * a) }; b: *T"]);
}

#[test]
fn jumps() {
    check(
        Opencl,
        "switch (a) { case 1: b; default: return; }",
        expect!["switch a { case 1; b; case; return }"],
    );
    check(Opencl, "goto end; end: return a;", expect!["goto end; label end; return a"]);
}

#[test]
fn hints_are_dropped() {
    check(Cuda, "[[likely]] a;", expect!["a"]);
    check(Opencl, "__attribute__((opencl_unroll_hint(2))) while (a);", expect!["while a {}"]);
    check(Ispc, "cif (a) b;", expect!["(if a then b)"]);
}

#[test]
fn the_foreach_family() {
    check(Ispc, "foreach (y = 0 ... h, x = 0...w) a;", expect!["foreach y in 0..h, x in 0..w a"]);
    check(
        Ispc,
        "foreach_unique (v in a) b; foreach_active (lane) c;",
        expect!["unique v in a b; unique lane c"],
    );
}

#[test]
fn a_statement_from_a_macro_keeps_its_text() {
    check(
        Opencl,
        "\n#define TWICE(s) s; s\nTWICE(a += 1);",
        expect!["(a += 1) from `a += 1`; (a += 1) from `a += 1`"],
    );
}

#[test]
fn amp_leaves_out_what_is_printed() {
    check(Amp, "std::cout << a << std::endl; b;", expect!["{}; b"]);
}
