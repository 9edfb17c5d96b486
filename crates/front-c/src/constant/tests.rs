use crate::testing;
use base::language::Language;
use expect_test::{Expect, expect};

/// Shows the type of the last expression in `body`, and its value if it is a constant.
fn check(declarations: &str, body: &str, expected: Expect) {
    let experiment = testing::kernel(Language::Cuda, declarations, &format!("{body};"));
    expected.assert_eq(&testing::last_expression(&experiment, false));
}

#[test]
fn arithmetic_is_that_of_the_type() {
    check("", "0u - 1", expect!["unsigned = 4294967295"]);
    check("", "-7 / 2 + -7 % 2", expect!["int = -4"]);
    check("", "(char)200 >> 1", expect!["int = -28"]);
    check("", "0.1f + 0.2f == 0.3f", expect!["bool = true"]);
    check("", "__popc(0xff) + __float_as_int(0.0f)", expect!["int = 8"]);
}

#[test]
fn what_only_the_run_can_tell_is_no_constant() {
    check("", "threadIdx.x", expect!["unsigned"]);
    check("", "int n = 1; n", expect!["int"]);
    check("", "1 / 0", expect!["int"]);
    check("__device__ int f() { return 1; }", "f()", expect!["int"]);
}

#[test]
fn what_is_skipped_need_not_be_a_constant() {
    check("", "false && out[0]", expect!["bool = false"]);
    check("", "true ? 1 : out[0]", expect!["int = 1"]);
}

#[test]
fn const_variables_are_followed() {
    check("const int n = 4;", "const int m = n * n; m + 1", expect!["int = 17"]);
    check("constexpr int table[] = {1, 2, 3};", "table[2]", expect!["int = 3"]);
    check("constexpr int table[] = {1, 2, 3};", "table[3]", expect!["int"]);
    check("enum { A = 5, B };", "B", expect!["int = 6"]);
    check("", "\"abc\"[1]", expect!["char = 98"]);
}

#[test]
fn constexpr_functions_are_run() {
    check(
        "constexpr int f(int n) { return n < 2 ? 1 : n * f(n - 1); }",
        "f(5)",
        expect!["int = 120"],
    );
    check(
        "constexpr int f(int n) { int sum = 0; for (int i = 0; i < n; i++) { if (i == 1) \
         continue; sum += i; } return sum; }",
        "f(5)",
        expect!["int = 9"],
    );
    check(
        "constexpr int f(int n) { switch (n) { case 1: n++; case 2: n++; break; default: \
         n = 0; } return n; }",
        "f(1) * 10 + f(3)",
        expect!["int = 30"],
    );
    check(
        "constexpr void bump(int &n) { n++; } constexpr int f() { int a[2] = {1, 2}, *p \
         = a; bump(*++p); return a[1]; }",
        "f()",
        expect!["int = 3"],
    );
    check("struct A { int n; constexpr A(int n) : n(2 * n) {} };", "A(2).n", expect!["int = 4"]);
}

#[test]
fn an_endless_one_is_merely_no_constant() {
    check("constexpr int f() { for (;;); }", "f()", expect!["int"]);
}
