//! Host code: what is passed over, what is lacking, and what is a mistake.

use super::check_file;
use crate::testing::{self, check_findings};
use base::language::Language::Cuda;
use expect_test::{Expect, expect};

/// A program whose `main` is run, with `body` on its second line.
fn check(declarations: &str, body: &str, expected: Expect) {
    let text = format!("{declarations}\nint main() {{ int n = 4, a[4]; {body} }}");
    check_findings(&testing::program(&text), expected);
}

/// The same declarations, beside a kernel that an experiment launches.
fn check_kernel(declarations: &str, body: &str, expected: Expect) {
    check_findings(&testing::kernel(Cuda, declarations, body), expected);
}

#[test]
fn what_cannot_be_read_is_passed_over_under_its_names() {
    check_file(Cuda, "std::vector<int> a, b{1}; int c;", expect!["unread a; unread b; c: i32"]);
    check_file(Cuda, "template <class T> void f(std::list<T> a) {}", expect!["unread f"]);
    check_file(Cuda, "typedef struct { std::string s; } A;", expect!["unread A"]);
    check_file(
        Cuda,
        "typedef void (*F)(int); using G = std::string;",
        expect!["unread F; unread G"],
    );
    check_file(Cuda, "int main() { a = ; b; }", expect!["fn main() -> i32 { b } with errors"]);
}

#[test]
fn it_counts_for_a_kernel_only_if_that_needs_it() {
    check_kernel("void f( { ) } int main() { a = ; }", "", expect!["ok"]);
    check_kernel("int g = ;", "out[0] = g;", expect!["1 «;» Expected a value before `;`."]);
    check_kernel("__device__ int g = ;", "", expect!["1 «;» Expected a value before `;`."]);
}

#[test]
fn the_standard_library_is_named() {
    check(
        "",
        "std::vector<float> v(n);",
        expect![[r#"
        2 «std::vector» unsupported: Lanelab does not run the C++ standard library
          (`std::vector`)."#]],
    );
    check(
        "",
        "std::cout << n << std::endl;",
        expect![[r#"
        2 «std::cout» unsupported: Lanelab does not run the C++ standard library
          (`std::cout`)."#]],
    );
    check(
        "",
        "auto start = std::chrono::steady_clock::now();",
        expect![[r#"
        2 «std::chrono» unsupported: Lanelab does not run the C++ standard library
          (`std::chrono`)."#]],
    );
    check(
        "",
        "std::reduce(a, a + n);",
        expect![[r#"
        2 «std::reduce(a, a + n)» unsupported: Lanelab does not run the C++ standard
          library (`std::reduce`)."#]],
    );
    check(
        "",
        "n = std::max<int>(n, 1);",
        expect![[r#"
            2 «std::max» unsupported: Lanelab does not run `max` with template arguments or
              a list."#]],
    );
    check(
        "using namespace std;",
        "vector<float> v(n);",
        expect![[r#"
        2 «vector» unsupported: Lanelab does not run the C++ standard library
          (`vector`)."#]],
    );
    check(
        "using namespace std;",
        "sort(a, a + n);",
        expect![[r#"
        2 «sort(a, a + n)» unsupported: Lanelab does not run the C++ standard library
          (`sort`)."#]],
    );
    check(
        "using namespace std::chrono;",
        "steady_clock::now();",
        expect![[r#"
        2 «steady_clock» unsupported: Lanelab does not run the C++ standard library
          (`steady_clock`)."#]],
    );
}

#[test]
fn what_the_library_has_may_be_written_with_std() {
    check("", "std::size_t m = std::min(n, 2); std::printf(\"%f\", std::sqrtf(m));", expect!["ok"]);
}

#[test]
fn other_things_that_are_lacking_are_named() {
    check(
        "",
        "throw 1;",
        expect!["2 «throw» unsupported: Lanelab does not run exceptions (`throw`)."],
    );
    check(
        "",
        "try { n++; } catch (...) {}",
        expect!["2 «try» unsupported: Lanelab does not run exceptions (`try`)."],
    );
    check(
        "",
        "FILE *file = fopen(\"a\", \"r\");",
        expect![[r#"
            2 «fopen("a", "r")» unsupported: Lanelab does not run files and standard input
              (`fopen`)."#]],
    );

    check(
        "",
        "cudaGraph_t graph;",
        expect!["2 «cudaGraph_t» unsupported: Lanelab does not run `cudaGraph_t`."],
    );
    check(
        "#include <map>",
        "multimap<int, int> m;",
        expect![[r#"
        2 «multimap» unsupported: Lanelab does not run `multimap`.
        Help: Nothing here declares it, and Lanelab lacks `map`."#]],
    );
    check(
        "#include <unistd.h>",
        "usleep(1);",
        expect![[r#"
        2 «usleep(1)» unsupported: Lanelab does not run `usleep`.
        Help: Nothing here declares it, and Lanelab lacks `unistd.h`."#]],
    );
}

#[test]
fn a_declaration_that_is_lacking_counts_only_where_it_is_used() {
    check("void show(std::ostream &out) {}", "", expect!["ok"]);
    check("struct A { ~A(); }; A::~A() {}", "", expect!["ok"]);
    check(
        "using Clock = std::chrono::steady_clock;",
        "Clock::now();",
        expect![[r#"
        1 «std::chrono» unsupported: Lanelab does not run the C++ standard library
          (`std::chrono`)."#]],
    );
    check(
        "void say(const char *format, ...) {}",
        "say(\"a\");",
        expect![[r#"
        1 «...» unsupported: Lanelab does not run functions with a variable number of
          arguments."#]],
    );
    check(
        "template <class T> struct A { T f(); }; template <class T> T A<T>::f() {}",
        "A<int>().f();",
        expect![[r#"
            1 «A» unsupported: Lanelab does not run members of a template that are defined
              outside it."#]],
    );
}

#[test]
fn an_everyday_word_is_not_taken_for_the_standard_librarys() {
    check("", "n = array[0];", expect!["2 «array» Nothing called `array` is in scope here."]);
    check(
        "using namespace std;",
        "n = count;",
        expect!["2 «count» Nothing called `count` is in scope here."],
    );
    check(
        "",
        "cudaMaloc(&a, 4);",
        expect![[r#"
            2 «cudaMaloc(&a, 4)» Nothing called `cudaMaloc` is in scope here. Did you mean
              `cudaMalloc`?"#]],
    );
}

#[test]
fn a_mistake_in_a_program_counts_wherever_it_is() {
    check("", "n = ;", expect!["2 «;» Expected a value before `;`."]);
    check("void unused() { int b = 1 }", "", expect!["1 «1» Expected `;` before `}`."]);
    check(
        "void unused(itn b) {}",
        "",
        expect!["1 «itn» `itn` is not a type here. Did you mean `int`?"],
    );
    check(
        "struct A { int f() { return 1 + ; } };",
        "",
        expect!["1 «;» Expected a value before `;`."],
    );
    check(
        "#include <iostream>\nvoid unused() { f() }",
        "std::cout << n;",
        expect!["2 «)» Expected `;` before `}`."],
    );
}
