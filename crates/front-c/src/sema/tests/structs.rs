//! Structs, braces and lambdas.

use super::check;
use base::language::Language::{Amp, Cuda, Opencl};
use expect_test::expect;

#[test]
fn fields_are_aligned() {
    check(
        Cuda,
        "struct A { char c; double d; char e; };",
        "sizeof(A)",
        expect!["unsigned long long = 24"],
    );
    check(Cuda, "union A { char c[5]; int n; };", "sizeof(A)", expect!["unsigned long long = 8"]);
    check(
        Cuda,
        "struct alignas(16) A { char c; };",
        "sizeof(A)",
        expect!["unsigned long long = 16"],
    );
    check(Cuda, "", "sizeof(float3)", expect!["unsigned long long = 12"]);
    check(Opencl, "", "sizeof(float3)", expect!["ulong = 16"]);
    check(
        Cuda,
        "struct A { A inner; };",
        "sizeof(A)",
        expect!["1 «inner» `A` cannot contain itself."],
    );
}

#[test]
fn braces_fill_what_they_reach_and_zero_the_rest() {
    let nested = "struct A { int a[2], b; };";
    check(Cuda, nested, "A{{1}, 3}", expect!["A = 1, 0, 3"]);
    check(Cuda, nested, "A{1, 2, 3}", expect!["A = 1, 2, 3"]);
    check(Cuda, nested, "A{.b = 3}", expect!["A = 0, 0, 3"]);
    check(
        Cuda,
        nested,
        "A{1, 2, 3, 4}",
        expect!["2 «A{1, 2, 3, 4}» These braces hold more values than `A` has room for."],
    );
    check(Opencl, "", "(int[]){[2] = 1, 2}", expect!["int[4] = 0, 0, 1, 2"]);
}

#[test]
fn members_start_with_their_defaults() {
    check(Cuda, "struct A { int a = 1, b = 2; };", "A{5}", expect!["A = 5, 2"]);
    check(
        Cuda,
        "struct A { int a = 1, b; __device__ A(int n) : b(a + n) {} };",
        "A(5)",
        expect!["A = 1, 6"],
    );
}

#[test]
fn a_static_member_may_get_its_value_outside() {
    check(
        Cuda,
        "struct A { static const int n; }; const int A::n = 4;",
        "A::n",
        expect!["int = 4"],
    );
}

#[test]
fn members_are_looked_up_by_name() {
    check(
        Cuda,
        "struct A { int count; };",
        "A().cont",
        expect!["2 «A().cont» `A` has no member `cont`. Did you mean `count`?"],
    );
    check(
        Cuda,
        "struct A { int n; };",
        "A *p; p.n",
        expect![[r#"
        2 «p.n» This is a pointer, which has no member `n`.
        Help: Write `->n`."#]],
    );
    check(Opencl, "", "int2 v; v.z", expect!["2 «v.z» `int2` has no component `z`."]);
}

#[test]
fn a_lambda_holds_its_captures() {
    check(
        Cuda,
        "",
        "char a, b; auto f = [=] { return a; }; sizeof f",
        expect!["unsigned long long = 1"],
    );
    check(
        Cuda,
        "",
        "char a; auto f = [&] { return a; }; sizeof f",
        expect!["unsigned long long = 8"],
    );
}

#[test]
fn an_amp_kernel_cannot_refer_to_the_host() {
    check(
        Amp,
        "",
        "int n; parallel_for_each(out.extent, [&n](index<1>) restrict(amp) { n++; })",
        expect![[r#"
            2 «[&n](index<1>) restrict(amp) { n++; }» A `restrict(amp)` lambda captures an
              `array` by reference and all else by value, so it cannot capture `n` this way."#]],
    );
    check(
        Amp,
        "",
        "parallel_for_each(out.extent, [&](index<1> i) { out[i] = 1; })",
        expect![[r#"
        2 «parallel_for_each(out.extent, [&](index<1> i) { out[i] = 1; })» A kernel
          cannot refer to the host's `out`.
        Help: Capture with `[=]`, and put `restrict(amp)` after the lambda's parameters."#]],
    );
}
