//! A program's host code.

use crate::WholeProgram;
use crate::testing;
use expect_test::{Expect, expect};

/// Shows the functions after the one that starts the program, or the findings.
fn check(text: &str, expected: Expect) {
    let experiment = testing::program(text);
    let source = experiment.sources();
    expected.assert_eq(&match WholeProgram::compile(&experiment, &source) {
        Ok(program) => {
            let listing = program.host.to_string();
            let (_, others) = listing.split_once("\n}\n").unwrap();
            others.to_owned()
        }
        Err(failure) => testing::describe_failure(&failure, &source),
    });
}

#[test]
fn functions_stay_functions_and_may_call_themselves() {
    check(
        "int f(int n) { return n ? f(n - 1) : 0; } int main() { return f(2); }",
        expect![[r#"
        #1 main() -> ($0) {
            %2: i32 = call #2 (2i32)
            $0: i32 = copy %2
            exit 'kernel
        }
        #2 f($0) -> ($2) {
            %1: i32 = copy $0
            $12: i32 = copy %1
            %4: i32 = copy $12
            %6: bool = ne %4, 0i32
            if %6 {
                %7: i32 = copy $12
                %9: i32 = sub %7, 1i32
                %10: i32 = call #2 (%9)
                $13: i32 = copy %10
            } else {
                $13: i32 = copy 0i32
            }
            %11: i32 = copy $13
            $2: i32 = copy %11
            exit 'kernel
        }
    "#]],
    );
}

#[test]
fn a_reference_is_passed_as_a_pointer() {
    check(
        "void set(int &n) { n = 1; } int main() { int n; set(n); }",
        expect![[r#"
        #1 main() -> ($0) {
            reset @n
            %2: u32 = number_of @n
            call #2 (0u32, %2)
        }
        #2 set($0, $2) -> () {
            %1: u32 = copy $0
            %3: u32 = copy $2
            store.i32 *%3[%1], 1i32
        }
    "#]],
    );
}

#[test]
fn a_global_is_computed_before_main() {
    check(
        "int f() { return 1; } int n = f(); int main() { return n; }",
        expect![[r#"
        #1 n() -> () {
            %0: i32 = call #3 ()
            store.i32 @n[0u32], %0
        }
        #2 main() -> ($0) {
            %2: i32 = load.i32 @n[0u32]
            $0: i32 = copy %2
            exit 'kernel
        }
        #3 f() -> ($0) {
            $0: i32 = copy 1i32
            exit 'kernel
        }
    "#]],
    );
}

#[test]
fn a_large_array_is_filled_as_bytes() {
    check(
        "int main() { int a[100] = {1}; return a[1]; }",
        expect![[r#"
        #1 main() -> ($0) {
            %3: u32 = number_of @a
            %5: u64 = convert %3
            %8: u64 = shl %5, 32u32
            call FillBytes (%8, 0i32, 400u64)
            store.i32 @a[0u32], 1i32
            %13: i32 = load.i32 @a[4u32]
            $0: i32 = copy %13
            exit 'kernel
        }
    "#]],
    );
}

#[test]
fn a_launch_is_a_call_of_its_site() {
    check(
        "__global__ void k(int n) {} int main() { k<<<2, 32>>>(7); }",
        expect![[r#"
        #1 main() -> ($0) {
            $17: u32 = forget @.0
            $18: u32 = forget @.0
            $19: u32 = forget @.0
            $17: u32 = copy 2u32
            $18: u32 = copy 1u32
            $19: u32 = copy 1u32
            %8: u32 = copy $17
            %9: u32 = copy $18
            %10: u32 = copy $19
            $20: u32 = forget @.1
            $21: u32 = forget @.1
            $22: u32 = forget @.1
            $20: u32 = copy 32u32
            $21: u32 = copy 1u32
            $22: u32 = copy 1u32
            %13: u32 = copy $20
            %14: u32 = copy $21
            %15: u32 = copy $22
            call launch #0 (%8, %9, %10, %13, %14, %15, 0u32, 7i32)
        }
    "#]],
    );
}

#[test]
fn each_side_keeps_to_its_own_functions() {
    check(
        "__device__ void f() {} int main() { f(); }",
        expect![[r#"
        1 «f()» `f` is a device function, which the host cannot call.
        Help: Put `__host__ __device__` before it, or call it from a kernel."#]],
    );
    check(
        "int main() { return threadIdx.x; }",
        expect!["1 «threadIdx» `threadIdx` can be used only in a kernel, not on the host."],
    );
    check(
        "void f() {} __global__ void k() { f(); } int main() { k<<<1, 1>>>(); }",
        expect![[r#"
        1 «f()» `f` is a host function, which a kernel cannot call.
        Help: Put `__device__` before it."#]],
    );
    check(
        "__global__ void k() {} int main() { k(); }",
        expect!["1 «k()» `k` has to be launched, and cannot be called."],
    );
    check(
        "void k() {} int main() { k<<<1, 1>>>(); }",
        expect![[r#"
        1 «k<<<1, 1>>>()» `k` is not a kernel, so it cannot be launched.
        Help: Put `__global__` before it."#]],
    );
}

#[test]
fn a_program_needs_its_main_and_its_headers() {
    check("__global__ void k() {}", expect!["1 «» There is no `main()` here to run."]);
    check(
        "int main(float x) {}",
        expect!["1 «main» `main` takes nothing, or `(int argc, char **argv)`."],
    );
    check(
        "#include \"a.h\"\nint main() {}",
        expect![[r#"
            1 «#include "a.h"» The header `a.h` is not among the program's files.
            Help: Paste its text in place of this line. Or open it together with the program
              in the page, or name its folder with `-I` on the command line."#]],
    );
}
