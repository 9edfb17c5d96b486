//! Names, statements, and how errors are gathered.

use super::check;
use crate::testing::{check_findings, kernel};
use base::language::Language::{Amp, Cuda, Ispc, Opencl};
use expect_test::expect;
use experiment::Experiment;

#[test]
fn an_unknown_name_gets_a_guess() {
    check(
        Cuda,
        "",
        "threadidx.x",
        expect![[r#"
        2 «threadidx» Nothing called `threadidx` is in scope here. Did you mean
          `threadIdx`?"#]],
    );
    check(
        Cuda,
        "",
        "__shfl_down(1, 1)",
        expect![[r#"
            2 «__shfl_down(1, 1)» Nothing called `__shfl_down` is in scope here. Since CUDA
              9 it is `__shfl_down_sync`, which first takes a mask of lanes."#]],
    );
    check(
        Cuda,
        "",
        "ballot(1)",
        expect!["2 «ballot(1)» Nothing called `ballot` is in scope here."],
    );
    check(Cuda, "", "__local float a", expect!["2 «__local» `__local` is not a type here."]);
    check(
        Opencl,
        "",
        "__syncthreads()",
        expect!["2 «__syncthreads()» Nothing called `__syncthreads` is in scope here."],
    );
}

#[test]
fn a_name_is_used_as_what_it_is() {
    check(
        Opencl,
        "",
        "get_global_id + 1",
        expect![[r#"
        2 «get_global_id» `get_global_id` is a function. Call it, as in
          `get_global_id()`."#]],
    );
    check(
        Opencl,
        "",
        "1 + size_t",
        expect!["2 «size_t» `size_t` is a type, where a value is needed."],
    );
    check(Cuda, "", "out(1)", expect!["2 «out(1)» This is `int *`, which cannot be called."]);
}

#[test]
fn an_initialiser_can_ask_only_for_its_own_variables_type() {
    check(
        Cuda,
        "",
        "int out = out[0]",
        expect![[r#"
        2 «out» `out` is used before it has been given its value.
        Help: If another `out` is meant, give the new variable a name of its own."#]],
    );
    check(Cuda, "", "const short n = sizeof n; n", expect!["short = 2"]);
}

#[test]
fn each_statement_has_its_own_error() {
    check(
        Opencl,
        "",
        "a = 1; out[0.5f] = 1",
        expect![[r#"
        2 «a» Nothing called `a` is in scope here.
        2 «out[0.5f]» An index must be a whole number, but this is `float`."#]],
    );
    check(
        Opencl,
        "",
        "do { a; } while (b)",
        expect![[r#"
        2 «a» Nothing called `a` is in scope here.
        2 «b» Nothing called `b` is in scope here."#]],
    );
}

#[test]
fn a_failed_declaration_causes_no_more_errors() {
    check(
        Opencl,
        "",
        "int n = nothing; out[n] = n",
        expect!["2 «nothing» Nothing called `nothing` is in scope here."],
    );
    check(
        Amp,
        "",
        "int n = ; parallel_for_each(out.extent, [=](index<1> i) restrict(amp) { out[i] = n; })",
        expect!["2 «;» Expected a value before `;`."],
    );
}

#[test]
fn what_is_not_reached_is_checked_but_may_be_unsupported() {
    check(
        Cuda,
        "__device__ void f() { nothing(); }",
        "0",
        expect!["1 «nothing()» Nothing called `nothing` is in scope here."],
    );
    check(Cuda, "__device__ void f() { tex2D(0); }", "0", expect!["int = 0"]);
    check(Cuda, "void host() { nothing(); }", "0", expect!["int = 0"]);
}

#[test]
fn jumps_need_somewhere_to_go() {
    check(Opencl, "", "break", expect!["2 «break» `break` is not inside a loop or a `switch`."]);
    check(
        Opencl,
        "",
        "again: goto again",
        expect![[r#"
            2 «goto again» unsupported: Lanelab does not run a `goto` that goes backwards,
              or into a block."#]],
    );
    check(
        Opencl,
        "",
        "switch (1) { case 1: case 2 - 1: ; }",
        expect!["2 «case 2 - 1:» This `switch` already has this case."],
    );
    check(
        Opencl,
        "",
        "switch (0.5f) { default: ; }",
        expect!["2 «0.5f» What `switch` tests must be a whole number, but this is `float`."],
    );
    check(Opencl, "", "return 1", expect!["2 «return 1» A `void` function cannot return a value."]);
    check(
        Ispc,
        "",
        "foreach (i = 0 ... 4) return",
        expect![[r#"
        2 «return» A `foreach` cannot be left with `break` or `return`.
        Help: Use `continue` to skip an element, or write a `for` loop."#]],
    );
}

#[test]
fn shared_memory_has_rules() {
    check(
        Cuda,
        "",
        "__shared__ int n = 1",
        expect![[r#"
        2 «n» Shared memory cannot have an initialiser.
        Help: Have the lanes write it, then pass a barrier."#]],
    );
    check(
        Opencl,
        "void f() { __local int n; }",
        "f()",
        expect![[r#"
        1 «n» A `__local` variable can be declared only in a `__kernel` function.
        Help: Declare it in the kernel, and pass a `__local` pointer to this function."#]],
    );
}

#[test]
fn a_kernel_stays_on_the_device() {
    check_findings(
        &kernel(Cuda, "int f() { return 1; }", "f();"),
        expect![[r#"
        2 «f()» `f` is a host function, which a kernel cannot call.
        Help: Put `__device__` before it."#]],
    );
    check_findings(
        &kernel(Cuda, "int n;", "out[0] = n;"),
        expect![[r#"
            2 «n» `n` belongs to the host, where a kernel cannot reach it. Pass it as a
              parameter, or make it a constant."#]],
    );
    check_findings(
        &kernel(Cuda, "", "malloc(4);"),
        expect![[r#"
        2 «malloc(4)» unsupported: Lanelab does not run memory allocation inside a
          kernel (`malloc`)."#]],
    );
}

#[test]
fn a_kernel_that_returns_a_value_is_told_so_first() {
    check_findings(
        &Experiment {
            source: Some("__global__ int k() { return; }".into()),
            ..kernel(Cuda, "", "")
        },
        expect![[r#"
            1 «k» A kernel returns `void`. Write its results to a buffer.
            1 «return» This is `void`, where `int` is needed."#]],
    );
}
