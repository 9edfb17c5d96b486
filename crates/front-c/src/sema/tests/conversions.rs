//! The types of operators, and conversions.

use super::check;
use base::language::Language::{Cuda, Ispc, Opencl};
use expect_test::expect;

#[test]
fn c_promotes_small_integers() {
    check(Cuda, "", "'a' + true", expect!["int = 98"]);
    check(Cuda, "", "-(unsigned char)1", expect!["int = -1"]);
    check(Cuda, "", "(short)1 << 1ll", expect!["int = 2"]);
}

#[test]
fn the_higher_type_wins() {
    check(Cuda, "", "-1 < 1u", expect!["bool = false"]);
    check(Cuda, "", "1u + -2ll", expect!["long long = -1"]);
    check(Cuda, "", "1ll + 0.5f", expect!["float = 1.5"]);
    check(Cuda, "", "true ? 1 : 0.5", expect!["double = 1.0"]);
}

#[test]
fn an_assignment_has_the_type_of_its_target() {
    check(Cuda, "", "char c; c += 1.5", expect!["char"]);
    check(Cuda, "", "(int)-2.7f + (bool)0.5f", expect!["int = -1"]);
    check(Cuda, "", "int a, b; (a = 1, b) = 2", expect!["int"]);
}

#[test]
fn ispc_does_not_promote() {
    check(Ispc, "", "(int8)100 + (int8)100", expect!["int8 = -56"]);
    check(Ispc, "", "1ll + 0.5f", expect!["int64 = 1"]);
    check(
        Ispc,
        "",
        "bool b; -b",
        expect![[r#"
        2 «-b» `-` does not take `bool`.
        Help: Convert it with `(int)`, or negate it with `!`."#]],
    );
    check(
        Ispc,
        "",
        "bool b; ~b",
        expect![[r#"
        2 «~b» `~` does not take `bool`.
        Help: Convert it with `(int)`, or negate it with `!`."#]],
    );
    check(Ispc, "", "bool b; b + b", expect!["2 «b + b» `+` does not take `bool` and `bool`."]);
    check(Ispc, "", "bool b; -(int)b", expect!["varying int"]);
}

#[test]
fn varying_spreads_and_never_narrows() {
    check(Ispc, "", "programCount + 1", expect!["int = 5"]);
    check(Ispc, "", "out[programIndex]", expect!["varying int"]);
    check(Ispc, "", "reduce_max(programIndex)", expect!["int"]);
    check(
        Ispc,
        "",
        "uniform int n = programIndex",
        expect![[r#"
        2 «programIndex» This is a varying `int`, with a value for each lane, but a
          `uniform int` holds one for the whole gang.
        Help: Drop `uniform`, so that each lane has its own; or combine the lanes'
          values with `reduce_add`, `reduce_max` or `extract`."#]],
    );
}

#[test]
fn opencl_vectors() {
    check(Opencl, "", "(float2)(1, 2) * 2", expect!["float2 = 2.0, 4.0"]);
    check(Opencl, "", "(uchar2)(200, 1) + (uchar2)(100)", expect!["uchar2 = 44, 101"]);
    check(Opencl, "", "(int4)((int2)(1, 2), 3, 4).wzy", expect!["int3 = 4, 3, 2"]);
    check(Opencl, "", "float2 v; v < 1", expect!["int2"]);
    check(
        Opencl,
        "",
        "int2 v; v * 0.5f",
        expect!["2 «v * 0.5f» `*` does not take `int2` and `float`."],
    );
    check(
        Opencl,
        "",
        "int2 v; float2 w = v",
        expect![[r#"
        2 «v» `int2` does not convert to `float2` by itself.
        Help: Write `convert_float2(…)`."#]],
    );
    check(
        Opencl,
        "",
        "(int4)(1, 2)",
        expect!["2 «(int4)(1, 2)» `int4` has 4 components, but is given 2."],
    );
}

#[test]
fn cuda_vectors_have_no_operators() {
    check(Cuda, "", "make_int2(1, {})", expect!["int2 = 1, 0"]);
    check(
        Cuda,
        "",
        "int2 v; v + v",
        expect![[r#"
        2 «v + v» `+` does not take `int2` and `int2`.
        Help: CUDA's vector types have no operators. Work on each component, or define
          the operator yourself."#]],
    );
}

#[test]
fn pointers() {
    check(Cuda, "", "float a[4]; a + 1", expect!["float *"]);
    check(Cuda, "", "out - out", expect!["long long"]);
    check(Cuda, "", "true ? nullptr : out", expect!["int * = 0, 0"]);
    check(
        Cuda,
        "",
        "void *p = out; int *q = p",
        expect!["2 «p» This is `void *`, where `int *` is needed."],
    );
    check(Opencl, "", "__global void *p = out; __global int *q = p", expect!["ok"]);
    check(
        Opencl,
        "",
        "int *p = out",
        expect!["2 «out» This is `__global int *`, where `int *` is needed."],
    );
    check(
        Cuda,
        "",
        "out * 2",
        expect![[r#"
        2 «out * 2» `*` does not take a pointer.
        Help: For the value that it points to, write `*p` or `p[i]`."#]],
    );
}

#[test]
fn a_struct_converts_by_its_own_functions() {
    let both = "struct A { int n; __device__ A(int n) : n(n) {} __device__ operator float() \
         const { return n / 2.0f; } };";
    check(Cuda, both, "(float)A(3)", expect!["float = 1.5"]);
    check(Cuda, both, "A a = 3; a", expect!["A"]);
    check(Cuda, both, "A a = out", expect!["2 «out» This is `int *`, where `A` is needed."]);
}
