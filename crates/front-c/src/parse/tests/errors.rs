//! Errors, and going on after them.

use super::{check_body, check_file};
use base::language::Language::{Cuda, Ispc, Opencl};
use expect_test::expect;

#[test]
fn each_faulty_statement_is_reported_and_the_rest_are_kept() {
    check_body(
        Opencl,
        "a = ; b; c d e; f;",
        expect![[r#"
        b; f
        1 «;» Expected a value before `;`.
        1 «c» `c` is not a type here."#]],
    );
    check_body(
        Opencl,
        "if (a +) { b; } else { c; } d;",
        expect![[r#"
        d
        1 «)» Expected a value before `)`."#]],
    );
    check_body(
        Opencl,
        "while (a) { b +; c; } d;",
        expect![[r#"
        while a { c }; d
        1 «;» Expected a value before `;`."#]],
    );
}

#[test]
fn each_faulty_declaration_is_reported_and_the_rest_are_kept() {
    check_file(
        Opencl,
        "int a = ; int b; void f(int,, int) {} int c;",
        expect![[r#"
        b: i32; c: i32
        1 «;» Expected a value before `;`.
        1 «,» Expected a type before `,`."#]],
    );
    check_file(
        Opencl,
        "typedef struct { int x y; } A; int b;",
        expect![[r#"
        b: i32
        1 «x» Expected `;` before `y`."#]],
    );
}

#[test]
fn a_missing_semicolon_is_shown_at_the_end_of_its_line() {
    check_body(Opencl, "a = 1\nb = 2;", expect!["1 «1» Expected `;` before `b`."]);
    check_file(
        Opencl,
        "struct A { int x; }\nint f() {}",
        expect![[r#"
        fn f() -> i32 {}
        1 «}» A struct's definition ends with `;` after its `}`."#]],
    );
}

#[test]
fn common_slips_are_explained() {
    check_body(
        Opencl,
        "flaot x;",
        expect!["1 «flaot» `flaot` is not a type here. Did you mean `float`?"],
    );
    check_body(
        Opencl,
        "for (int i = 0, i < n, i++) a;",
        expect![[r#"
            1 «for (» The three parts of a `for` are separated by semicolons: `for (int i =
              0; i < n; i++)`."#]],
    );
    check_body(
        Opencl,
        "a = b − c;",
        expect![[r#"
        1 «−» This is a long dash (U+2212), which often comes with code pasted from
          slides or the web.
        Help: Replace it with `-`."#]],
    );
    check_body(
        Opencl,
        "a = 1.2.3;",
        expect!["1 «1.2.3» `1.2.3` is not a number that OpenCL C can read."],
    );
    check_body(
        Opencl,
        "\n#define N 4;\nint a[N];",
        expect!["3 «N» Expected `]` before `;`. That is in what the macro `N` expands to."],
    );
    check_body(
        Ispc,
        "foreach () a;",
        expect!["1 «foreach» A `foreach` takes one to four ranges, such as `i = 0 ... n`."],
    );
    check_file(
        Opencl,
        "void f() { if (a) {",
        expect![[r#"
        1 «{» This `{` is never closed.
        1 «{» This `{` is never closed."#]],
    );
}

#[test]
fn what_is_valid_but_lacking_is_named() {
    check_body(
        Opencl,
        "({ a; });",
        expect!["1 «(» unsupported: Lanelab does not run statement expressions."],
    );
    check_body(
        Opencl,
        "int (*f)(int);",
        expect!["1 «(» unsupported: Lanelab does not run function pointers."],
    );
    check_body(
        Cuda,
        "const auto &[a, b] = c;",
        expect!["1 «const» unsupported: Lanelab does not run structured bindings."],
    );
    check_body(
        Cuda,
        "asm volatile(\"exit;\");",
        expect!["1 «asm» unsupported: Lanelab does not run inline PTX (`asm`)."],
    );
    check_body(
        Cuda,
        "(half *)p;",
        expect!["1 «half» unsupported: Lanelab does not run half-precision arithmetic (`half`)."],
    );
    check_body(
        Ispc,
        "unmasked { a; }",
        expect!["1 «unmasked» unsupported: Lanelab does not run `unmasked`."],
    );
    check_file(
        Opencl,
        "struct A { int bit : 1; };",
        expect!["1 «bit» unsupported: Lanelab does not run bit fields."],
    );
}

#[test]
fn nesting_has_a_limit() {
    check_body(
        Opencl,
        &format!("{}a{};", "(".repeat(200), ")".repeat(200)),
        expect!["1 «(» unsupported: Lanelab does not run code nested more than 120 deep."],
    );
    check_body(
        Opencl,
        &format!("{}a;", "a + ".repeat(400)),
        expect!["1 «a» unsupported: Lanelab does not run code nested more than 120 deep."],
    );
}
