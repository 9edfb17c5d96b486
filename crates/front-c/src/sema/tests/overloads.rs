//! Choosing among functions.

use super::check;
use base::language::Language::{Cuda, Ispc, Opencl};
use expect_test::expect;

#[test]
fn the_nearest_parameter_wins() {
    let both = "__device__ int f(int) { return 1; } __device__ int f(double) { return 2; }";
    check(Cuda, both, "f('a')", expect!["int = 1"]);
    check(Cuda, both, "f(1.0f)", expect!["int = 2"]);
    check(Cuda, both, "f(out)", expect!["2 «f(out)» No `f` takes `(int *)`."]);
}

#[test]
fn const_is_part_of_a_pointers_type() {
    let both = "__device__ int f(int *) { return 1; } __device__ int f(const int *) { return 2; }";
    check(Cuda, both, "f((int *)0)", expect!["int = 1"]);
    check(Cuda, both, "f((const int *)0)", expect!["int = 2"]);
}

#[test]
fn a_const_object_takes_the_const_method() {
    let both =
        "struct A { __device__ int f() { return 1; } __device__ int f() const { return 2; } };";
    check(Cuda, both, "A().f()", expect!["int = 1"]);
    check(Cuda, both, "const A a = {}; a.f()", expect!["int = 2"]);
}

#[test]
fn ispc_chooses_by_variability() {
    let both = "uniform int f(uniform int) { return 1; } float f(int) { return 2; }";
    check(Ispc, both, "f(0)", expect!["int = 1"]);
    check(Ispc, both, "f(programIndex)", expect!["varying float"]);
}

#[test]
fn a_plain_function_comes_before_a_template_and_a_detailed_template_before_another() {
    let all = "template <class T> __device__ int f(T) { return 1; } template <class T> \
         __device__ int f(T *) { return 2; } __device__ int f(int) { return 3; }";
    check(Cuda, all, "f(0.5)", expect!["int = 1"]);
    check(Cuda, all, "f((int *)0)", expect!["int = 2"]);
    check(Cuda, all, "f(0)", expect!["int = 3"]);
}

#[test]
fn the_learners_function_comes_before_the_librarys() {
    check(Cuda, "__device__ int min(int, int) { return 7; }", "min(1, 2)", expect!["int = 7"]);
    check(Cuda, "__device__ char toupper(char) { return 7; }", "toupper(97)", expect!["char = 7"]);
}

#[test]
fn the_library_takes_any_numbers() {
    check(Cuda, "", "max(1, 2.5f)", expect!["float = 2.5"]);
    check(Cuda, "", "sqrt(4)", expect!["double = 2.0"]);
    check(Cuda, "", "sqrtf(4)", expect!["float = 2.0"]);
    check(Opencl, "", "float4 v; fmax(v, 0.0f)", expect!["float4"]);
    check(Opencl, "", "sqrt(4)", expect!["2 «sqrt(4)» No `sqrt` takes `(int)`."]);
}

#[test]
fn defaults_may_be_in_a_prototype() {
    check(
        Cuda,
        "__device__ int f(int = 2); __device__ int f(int n) { return n; }",
        "f()",
        expect!["int = 2"],
    );
}

#[test]
fn operators() {
    let plus = "__device__ int2 operator+(int2 a, int b) { return {a.x + b, a.y + b}; }";
    check(Cuda, plus, "make_int2(1, 2) + 1", expect!["int2 = 2, 3"]);
}

#[test]
fn a_single_candidate_says_why_it_does_not_fit() {
    check(
        Cuda,
        "__device__ void f(int) {}",
        "f(1, 2)",
        expect!["2 «f(1, 2)» `f` takes 1 argument, but is given 2."],
    );
    check(
        Cuda,
        "__device__ void f(int, float *) {}",
        "f(1, out)",
        expect![[r#"
            2 «f(1, out)» Argument 2 of `f` does not fit. This is `int *`, where `float *`
              is needed."#]],
    );
    check(
        Cuda,
        "",
        "atomicAdd(out[0], 1)",
        expect![[r#"
        2 «atomicAdd(out[0], 1)» No `atomicAdd` takes `(int, int)`.
        Help: An atomic takes the address of what it updates: put `&` before it."#]],
    );
}

#[test]
fn a_missing_body_matters_only_where_it_is_reached() {
    let caller = "__device__ int f(); __device__ int g() { return f(); }";
    check(Cuda, caller, "0", expect!["int = 0"]);
    check(Cuda, caller, "g()", expect!["1 «f()» `f` is declared, but has no body in this source."]);
}
