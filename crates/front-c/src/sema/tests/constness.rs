//! What cannot be assigned to, and what must be a constant.

use super::check;
use base::language::Language::{Cuda, Ispc, Opencl};
use expect_test::expect;

#[test]
fn const_cannot_be_assigned_to() {
    check(
        Cuda,
        "",
        "const int n = 1; n++",
        expect!["2 «n++» `n` is read-only: it is `const`, or in constant memory."],
    );
    check(
        Cuda,
        "",
        "const int *p = out; p[0] = 1",
        expect!["2 «p[0] = 1» `p[0]` is read-only: it is `const`, or in constant memory."],
    );
    check(Cuda, "", "const int *p = out; p++", expect!["const int *"]);
    check(
        Cuda,
        "",
        "const int2 v = {}; v.x = 1",
        expect!["2 «v.x = 1» `v.x` is read-only: it is `const`, or in constant memory."],
    );
    check(
        Opencl,
        "__constant int table[] = {1};",
        "table[0] = 2",
        expect!["2 «table[0] = 2» `table[0]` is read-only: it is `const`, or in constant memory."],
    );
    check(
        Opencl,
        "",
        "const __global int *p = out; vstore2((int2)(0), 0, p)",
        expect![[r#"
        2 «vstore2((int2)(0), 0, p)» `vstore2((int2)(0), 0, p)` is read-only: it is
          `const`, or in constant memory."#]],
    );
    check(
        Ispc,
        "",
        "foreach (i = 0 ... 4) i++",
        expect!["2 «i++» `i` is read-only: it is `const`, or in constant memory."],
    );
}

#[test]
fn const_cannot_be_dropped_in_cpp() {
    check(
        Cuda,
        "",
        "const int *p = out; int *q = p",
        expect!["2 «p» This is `const int *`, where `int *` is needed."],
    );
    check(
        Cuda,
        "",
        "const int n = 1; int &r = n",
        expect!["2 «n» `r` cannot refer to this, which is `const` or varying."],
    );
    check(Opencl, "", "const __global int *p = out; __global int *q = p", expect!["ok"]);
}

#[test]
fn only_a_const_reference_takes_a_converted_copy() {
    check(Cuda, "", "const float &r = out[0]; r", expect!["float"]);
    check(
        Cuda,
        "",
        "float &r = out[0]",
        expect!["2 «out[0]» `r` refers to a `float`, but this is `int`."],
    );
}

#[test]
fn only_a_place_can_be_assigned_to() {
    check(
        Cuda,
        "",
        "out[0] + 1 = 2",
        expect!["2 «out[0] + 1 = 2» Only a variable or an element can be assigned to."],
    );
    check(
        Cuda,
        "",
        "int a[2], b[2]; a = b",
        expect!["2 «a = b» An array cannot be assigned whole. Copy its elements in a loop."],
    );
    check(
        Opencl,
        "",
        "int2 v; v.xx = v",
        expect!["2 «v.xx = v» `v.xx` names one component twice, so it cannot be assigned to."],
    );
}

#[test]
fn a_length_is_a_constant() {
    check(
        Cuda,
        "",
        "const int n = warpSize / 2; char a[n]; sizeof a",
        expect!["unsigned long long = 2"],
    );
    check(
        Cuda,
        "",
        "__shared__ int a[blockDim.x]",
        expect![[r#"
        2 «blockDim.x» This must be a constant, known when the kernel is compiled.
        Help: Use a macro, a constant or a template parameter. Shared memory that is
          sized at launch is `extern __shared__` in CUDA, and a `__local` pointer
          parameter in OpenCL."#]],
    );
    check(
        Cuda,
        "",
        "int a[1.5]",
        expect!["2 «1.5» This must be a whole number, but it is `double`."],
    );
    check(Cuda, "", "int a[1 - 1]", expect!["2 «1 - 1» An array cannot have 0 elements."]);
}

#[test]
fn other_constants() {
    check(
        Cuda,
        "",
        "constexpr int n = threadIdx.x",
        expect!["2 «threadIdx.x» This must be a constant, known when the kernel is compiled."],
    );
    check(
        Cuda,
        "static_assert(sizeof(int) == 2, \"too wide\");",
        "0",
        expect!["1 «sizeof(int) == 2» This `static_assert` fails. Too wide"],
    );
}
