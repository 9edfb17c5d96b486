use super::{Macros, Preprocessor};
use crate::{testing, token};
use base::language::Language;
use base::source::Span;
use expect_test::{Expect, expect};
use experiment::Experiment;

/// Shows what `text` becomes, or its error. `headers` gives each one's name and text.
fn check_with(headers: &[(&str, &str)], text: &str, expected: Expect) {
    let mut experiment = Experiment::new(Language::Cuda, text);
    for &(name, text) in headers {
        experiment.files.insert(name.to_owned(), text.to_owned());
    }
    let source = experiment.sources();
    let mut preprocessor = Preprocessor::new(Macros::default(), &source);
    let lines = token::lines(text, |range| Span::new(range.start, range.end));
    let mut shown = match lines.and_then(|lines| preprocessor.run(lines)) {
        Ok(tokens) => token::spell(&tokens),
        Err(error) => testing::describe(&[*error], &source),
    };
    for include in preprocessor.missing_headers {
        shown += &format!(" (without {})", include.name);
    }
    expected.assert_eq(&shown);
}

fn check(text: &str, expected: Expect) {
    check_with(&[], text, expected);
}

#[test]
fn a_macro_is_replaced_from_its_definition_on() {
    check("N\n#define N 4\nN\n#undef N\nN", expect!["N 4 N"]);
    check("#define A B\n#define B 1\nA", expect!["1"]);
    check("#define N 1\nN\n#define N 2\nN", expect!["1 2"]);
    check("#define F (x)\nF", expect!["(x)"]);
}

#[test]
fn arguments() {
    check("#define F(a, b) b a\nF((1, 2), g(3))", expect!["g(3) (1, 2)"]);
    check("#define F(a) [a]\nF + F() F\n(\n1)", expect!["F + [] [1]"]);
    check("#define F() 1\nF()", expect!["1"]);
    check("#define F(a) a + a\nF(F(1))", expect!["1 + 1 + 1 + 1"]);
    check("#define F(a) -a\n#define G F\nG(1)", expect!["-1"]);
}

#[test]
fn a_macro_does_not_expand_inside_itself() {
    check("#define A A + 1\nA", expect!["A + 1"]);
    check("#define A B\n#define B A\nA B", expect!["A B"]);
    check("#define F(a) a\n#define A F(A)\nF(A)", expect!["A"]);
}

#[test]
fn further_arguments() {
    check("#define F(a, ...) g(__VA_ARGS__, a)\nF(1, 2, 3)", expect!["g(2, 3, 1)"]);
    check("#define F(rest...) g(rest)\nF(1, 2)", expect!["g(1, 2)"]);
    check("#define F(a, ...) g(a, ##__VA_ARGS__)\nF(1) F(1, 2)", expect!["g(1) g(1,2)"]);
}

#[test]
fn stringising() {
    check("#define S(a) #a\nS( x  +y )", expect![[r#""x +y""#]]);
    check("#define S(a) #a\nS(\"a\\n\")", expect![[r#""\"a\\n\"""#]]);
    check("#define S(a) #a\n#define T(a) S(a)\n#define N 4\nS(N) T(N)", expect![[r#""N""4""#]]);
}

#[test]
fn pasting() {
    check("#define P(a, b) a##b\nP(x, 1) P(+, =)", expect!["x1 +="]);
    check("#define P(a, b) a##b\n#define xy 7\n#define x 0\nP(x, y)", expect!["7"]);
    check("#define P(a, b, c) [a##b##c]\nP(, , z) P(x, , z) P(, , )", expect!["[z] [xz] []"]);
    check(
        "#define P(a, b) a##b\nP(x, +)",
        expect!["2 «P(x, +)» `##` makes `x+` here, which is not one token."],
    );
}

#[test]
fn built_in_macros_and_pragmas() {
    check("__LINE__\n#define L __LINE__\nL", expect!["1 3"]);
    check("__COUNTER__ __COUNTER__", expect!["0 1"]);
    check("#pragma unroll 4\nfor", expect!["__unroll ( 4 ) for"]);
    check("#pragma omp parallel\n#\n_Pragma(\"unroll\") for", expect!["__unroll ( ) for"]);
}

#[test]
fn conditionals_take_one_arm() {
    check("#if 0\na\n#elif 1\nb\n#elif 1\nc\n#else\nd\n#endif", expect!["b"]);
    check("#define A\n#ifdef A\na\n#endif\n#ifndef A\nb\n#endif", expect!["a"]);
    check("#if 0\n#if 1\na\n#else\nb\n#endif\n#else\nc\n#endif", expect!["c"]);
    check("#if 0\n#nonsense\n#if 1 +\n#endif\n#endif\na", expect!["a"]);
}

#[test]
fn conditions_are_arithmetic() {
    check("#define N 4\n#if N * 2 == 8 && -1 < 0\na\n#endif", expect!["a"]);
    check("#define A 0\n#if defined A && !defined(B)\na\n#endif", expect!["a"]);
    check("#if UNKNOWN || false\na\n#elif true ? 1 << 2 : 0\nb\n#endif", expect!["b"]);
}

#[test]
fn includes() {
    check_with(&[("a.h", "#define N 4\nx")], "#include \"a.h\"\nN", expect!["x 4"]);
    check_with(
        &[("in/a.h", "#include \"b.h\""), ("in/b.h", "b")],
        "#include \"in/a.h\"",
        expect!["b"],
    );
    check_with(&[("a.h", "#pragma once\nx")], "#include \"a.h\"\n#include \"a.h\"", expect!["x"]);
    check_with(
        &[("a.h", "\n#error No.")],
        "#include \"a.h\"",
        expect!["2 of a.h «#error No.» The source stops here with `#error`: No."],
    );
    check_with(
        &[("a.h", "#include \"a.h\"")],
        "#include \"a.h\"",
        expect![[r#"
        1 of a.h «#include "a.h"» Headers are included here without end.
        Help: A header that includes itself needs `#pragma once` or a guard."#]],
    );
    check(
        "#include <stdio.h>\n#include <vector>\n#include \"a.h\"\nx",
        expect!["x (without vector) (without a.h)"],
    );
}

#[test]
fn faulty_directives() {
    check(
        "#defin N 4",
        expect!["1 «#defin N 4» `#defin` is not a directive. Did you mean `define`?"],
    );
    check("#define 4", expect!["1 «define» `#define` needs a name after it."]);
    check("#define F(a", expect!["1 «F» This macro's parameters have no `)`."]);
    check("#if 1\na", expect!["1 «#if 1» This condition has no `#endif`."]);
    check("#else", expect!["1 «#else» This `#else` has no `#if` before it."]);
    check("#if 1.5\n#endif", expect!["1 «if» This condition must be arithmetic on whole numbers."]);
    check("#if\n#endif", expect!["1 «if» Expected a value before the end."]);
    check(
        "#pragma pack(1)",
        expect!["1 «#pragma pack(1)» unsupported: Lanelab does not run `#pragma pack`."],
    );
}

#[test]
fn faulty_uses() {
    check(
        "#define F(a, b) a\nF(1)",
        expect!["2 «F(1)» The macro `F` takes 2 arguments, but is given 1."],
    );
    check(
        "#define F(a) a\nF(1",
        expect!["2 «F» The arguments of the macro `F` have no closing `)`."],
    );
}

#[test]
fn expansion_has_limits() {
    let mut doubling = "#define A0 x\n".to_owned();
    for level in 0..30 {
        doubling += &format!("#define A{} A{level} A{level}\n", level + 1);
    }
    check(
        &format!("{doubling}A30"),
        expect![[r#"
        32 «A30» unsupported: Lanelab does not run macros that expand to more than
          1,000,000 tokens."#]],
    );

    let mut chain = String::new();
    for level in 0..200 {
        chain += &format!("#define A{level} A{}\n", level + 1);
    }
    check(
        &format!("{chain}A0"),
        expect!["201 «A0» unsupported: Lanelab does not run macros more than 120 deep."],
    );
}
