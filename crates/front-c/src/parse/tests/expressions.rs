//! Expressions.

use super::check_body as check;
use base::language::Language::{Cuda, Ispc, Opencl};
use expect_test::expect;

#[test]
fn precedence_and_associativity() {
    check(Cuda, "a + b * c - d;", expect!["((a + (b * c)) - d)"]);
    check(Cuda, "a || b && c | d ^ e & f;", expect!["(a || (b && (c | (d ^ (e & f)))))"]);
    check(Cuda, "a == b < c << d + e;", expect!["(a == (b < (c << (d + e))))"]);
    check(Cuda, "a = b >>= c >> d;", expect!["(a = (b >>= (c >> d)))"]);
    check(Cuda, "a ? b : c ? d : e = f;", expect!["(a ? b : (c ? d : (e = f)))"]);
    check(Cuda, "a = 1, b = 2;", expect!["((a = 1) , (b = 2))"]);
    check(Cuda, "-*p++ + !--q->x[1];", expect!["((-(*(p++))) + (!(--(*q).x[1])))"]);
}

#[test]
fn a_name_decides_between_a_type_and_a_value() {
    check(Cuda, "T * a; b * c;", expect!["a: *T; (b * c)"]);
    check(Cuda, "(T)-a; (b)-a;", expect!["((-a) as T); (b - a)"]);
    check(Cuda, "int T; T * a;", expect!["T: i32; (T * a)"]);
    check(
        Cuda,
        "sizeof(T) + sizeof(a) * sizeof a;",
        expect!["(sizeof(T) + (sizeof(typeof a) * sizeof(typeof a)))"],
    );
}

#[test]
fn casts_and_constructions() {
    check(
        Cuda,
        "float(a) + T{1} + static_cast<T *>(p);",
        expect!["((make f32(a) + ({1} as T)) + (p as *T))"],
    );
    check(Opencl, "(int2)(a, b).x; (int2)(a);", expect!["make int2(a, b).x; (a as int2)"]);
    check(Opencl, "(int[]){[1] = 2}; (T){.x = 1};", expect!["({1: 2} as []i32); ({x: 1} as T)"]);
}

#[test]
fn angle_brackets() {
    check(Cuda, "a < b > c;", expect!["((a < b) > c)"]);
    check(Cuda, "tiled_partition<(a > b)>(g);", expect!["tiled_partition<(a > b)>(g)"]);
    check(Cuda, "plus<plus<T>> f;", expect!["f: plus<plus<T>>"]);
    check(Cuda, "numeric_limits<T>::max();", expect!["numeric_limits<T>::max()"]);
    check(Cuda, "tile.shfl<T>(a); tile.size < b;", expect!["tile.shfl<T>(a); (tile.size < b)"]);
}

#[test]
fn literals() {
    check(Cuda, "f(\"a\" \"b\\n\", 'a', '\\xff', true);", expect![[r#"f("ab\n", 97, -1, true)"#]]);
}

#[test]
fn launches() {
    check(Cuda, "k<<<1, 32>>(p);", expect!["1 «;» Expected `,` or `>>>` before `;`."]);
    check(Cuda, "k<<<n >> 1, 32>>>(p);", expect!["launch k[(n >> 1), 32](p)"]);
    check(Ispc, "launch[z][y, w][x] k(p); sync;", expect!["launch k[x, y, w, z](p); {}"]);
}

#[test]
fn lambdas() {
    check(
        Cuda,
        "[=, &a, b = 1](T x) -> T { return x; };",
        expect!["[ByValue; a ByReference, b ByValue] fn lambda(x: T) -> T { return x }"],
    );
    check(Cuda, "[&] {}();", expect!["[ByReference; ] fn lambda() -> auto {}()"]);
}
