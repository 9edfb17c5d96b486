//! Templates.

use super::check;
use base::language::Language::Cuda;
use expect_test::expect;

#[test]
fn parameters_are_deduced_from_arguments() {
    let larger = "template <class T> __device__ T f(T a, T b) { return a > b ? a : b; }";
    check(Cuda, larger, "f(1.5f, 2.5f)", expect!["float = 2.5"]);
    check(Cuda, larger, "f<int>(1.5f, 2.5)", expect!["int = 2"]);
    check(
        Cuda,
        larger,
        "f(1, 2.5)",
        expect![[r#"
        2 «f(1, 2.5)» `T` would have to be both `int` and `double`.
        Help: Convert one argument, or name the type: `f<…>(…)`."#]],
    );
    check(
        Cuda,
        larger,
        "f<int, int>(1, 2)",
        expect!["2 «f<int, int>(1, 2)» `f` takes 1 template argument."],
    );
    check(Cuda, larger, "f<4>(1, 2)", expect!["2 «f<4>(1, 2)» `T` in `f` stands for a type."]);
}

#[test]
fn deduction_looks_inside_types() {
    check(
        Cuda,
        "template <class T> __device__ T f(const T *p) { return *p; }",
        "f(out)",
        expect!["int"],
    );
    check(
        Cuda,
        "template <int N> __device__ int f(const char (&)[N]) { return N; }",
        "f(\"abc\")",
        expect!["int = 4"],
    );
    let boxed = "template <class T> struct Box { T value; }; template <class T> __device__ T \
         f(Box<T> box) { return box.value; }";
    check(Cuda, boxed, "f(Box<float>{2})", expect!["float = 2.0"]);
}

#[test]
fn a_parameter_that_is_not_deduced_needs_a_default() {
    check(
        Cuda,
        "template <class T = float> __device__ T f() { return 1; }",
        "f()",
        expect!["float = 1.0"],
    );
    check(
        Cuda,
        "template <class T> __device__ T f() { return 1; }",
        "f()",
        expect![[r#"
        2 «f()» Nothing says what `T` is in `f`.
        Help: Write it out: `f<…>`."#]],
    );
}

#[test]
fn specialisations() {
    let size = "template <class T> struct A { enum { n = 1 }; }; template <class T> struct A<T \
         *> { enum { n = 2 }; }; template <> struct A<int *> { enum { n = 3 }; };";
    check(Cuda, size, "A<int>::n", expect!["int = 1"]);
    check(Cuda, size, "A<float *>::n", expect!["int = 2"]);
    check(Cuda, size, "A<int *>::n", expect!["int = 3"]);
}

#[test]
fn recursion_needs_an_end() {
    let power = "template <int N> __device__ int f() { return 2 * f<N - 1>(); }";
    check(
        Cuda,
        &format!("{power} template <> __device__ int f<0>() {{ return 1; }}"),
        "f<5>()",
        expect!["int = 32"],
    );
    check(
        Cuda,
        power,
        "f<5>()",
        expect![[r#"
            1 «f<N - 1>()» unsupported: Lanelab does not run recursion, or calls more than
              48 deep."#]],
    );
}

#[test]
fn only_what_is_instantiated_is_checked() {
    let either =
        "template <bool B> __device__ int f() { if constexpr (B) return nothing; return 1; }";
    check(Cuda, either, "f<false>()", expect!["int = 1"]);
    check(
        Cuda,
        either,
        "f<true>()",
        expect!["1 «nothing» Nothing called `nothing` is in scope here."],
    );
}

#[test]
fn auto_takes_the_type_of_a_copy() {
    check(Cuda, "", "const float a[2] = {}; auto b = a; b", expect!["const float *"]);
    check(Cuda, "", "auto twice = [](auto x) { return x + x; }; twice(1.5f)", expect!["float"]);
}
