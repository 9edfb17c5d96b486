//! Declarations.

use super::check_file as check;
use base::language::Language::{Cuda, Ispc, Opencl};
use expect_test::expect;

#[test]
fn specifiers_come_in_any_order() {
    check(Cuda, "long unsigned const static int a;", expect!["a: const u64"]);
    check(Opencl, "__constant uchar4 a;", expect!["a: constant uchar4"]);
    check(Ispc, "uniform unsigned int8<3> a;", expect!["a: uniform u8x3"]);
}

#[test]
fn declarators() {
    check(
        Cuda,
        "int *a, b[2][3], *c[4], (*d)[4];",
        expect!["a: *i32; b: [2][3]i32; c: [4]*i32; d: *[4]i32"],
    );
    check(
        Cuda,
        "const int *const p = 0, &r = *p;",
        expect!["p: const *const i32 = 0; r: &const i32 = (*p)"],
    );
    check(Opencl, "typedef global int *P; P a;", expect!["type P = *global i32; a: P"]);
}

#[test]
fn a_function_or_a_variable_with_arguments() {
    check(Cuda, "int f(int); int g(void);", expect!["fn f(: i32) -> i32; fn g() -> i32"]);
    check(
        Cuda,
        "dim3 a(1, 2); dim3 b(); dim3 c{1};",
        expect!["a: dim3 = make dim3(1, 2); fn b() -> dim3; c: dim3 = {1}"],
    );
    check(
        Cuda,
        "__device__ void f() { int g(int); int a(b); }",
        expect!["fn f() -> void { fn g(: i32) -> i32; a: i32 = make i32(b) }"],
    );
    check(
        Cuda,
        "__global__ void __launch_bounds__(64) k(int n = 1) {}",
        expect!["kernel k(n: i32 = 1) -> void {}"],
    );
}

#[test]
fn structs() {
    check(
        Opencl,
        "typedef struct { int x; } A; union B { A a; } b;",
        expect!["struct struct 2 { x: i32 }; type A = struct 2; union B { a: A }; b: B"],
    );
    check(
        Cuda,
        "class A final { public: A(int n) : x(n) {} operator int() const; int x; };",
        expect![[r#"
            struct A { fn operator new(n: i32) -> void x(n) {}; fn operator cast() -> i32;
              x: i32 }"#]],
    );
    check(
        Cuda,
        "struct A { int operator[](int); int operator()(); }; int A::f() {}",
        expect![[r#"
        struct A { fn operator[](: i32) -> i32; fn operator()() -> i32 }; fn A::f() ->
          i32 {}"#]],
    );
}

#[test]
fn an_enum_is_its_integer_type_and_constants() {
    check(
        Cuda,
        "enum { A, B };",
        expect!["A: uniform const i32 = 0; B: uniform const i32 = (A + 1)"],
    );
    check(
        Cuda,
        "enum class E : char { A = 4, B };",
        expect!["type E = i8; E::A: uniform const i8 = 4; E::B: uniform const i8 = (E::A + 1)"],
    );
}

#[test]
fn templates() {
    check(
        Cuda,
        "template <class T, int N = 4> T f(T a[N]);",
        expect!["fn f<T, N: i32 = 4>(a: [N]T) -> T"],
    );
    check(
        Cuda,
        "template <class T> struct A {}; template <> struct A<int> {}; A<int> a;",
        expect!["struct A<T> {  }; struct A<i32> {  }; a: A<i32>"],
    );
    check(
        Cuda,
        "template <class T> int f(); template <> int f<int>(); template int f<T>();",
        expect!["fn f<T>() -> i32; fn f<i32>() -> i32"],
    );
    check(
        Cuda,
        "template <class T> using P = T *; P<int> p;",
        expect!["type P<T> = *T; p: P<i32>"],
    );
}

#[test]
fn namespaces_become_prefixes() {
    check(
        Cuda,
        "namespace a::b { int x; int y = x; } int z = a::b::x;",
        expect!["a::b::x: i32; a::b::y: i32 = a::b::x; z: i32 = a::b::x"],
    );
    check(
        Cuda,
        "namespace a { int x; } using namespace a; int y = x;",
        expect!["a::x: i32; y: i32 = a::x"],
    );
    check(
        Cuda,
        "namespace a { int x; } namespace b = a; int y = b::x;",
        expect!["a::x: i32; y: i32 = a::x"],
    );
    check(
        Cuda,
        "extern \"C\" { int x = std::min(cg::y, std::z); }",
        expect!["x: i32 = min(y, std::z)"],
    );
}

#[test]
fn assertions() {
    check(
        Cuda,
        "static_assert(1 < 2, \"Order.\"); static_assert(true);",
        expect![[r#"assert (1 < 2) "Order."; assert true """#]],
    );
}
