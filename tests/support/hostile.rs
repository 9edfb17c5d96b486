//! Input that is broken or past a limit must get an answer, never a panic, a hang or a stack
//! overflow.

use super::cases;
use engine::{Engine, Options, compile, fit};
use experiment::{Experiment, Language};
use fastrand::Rng;
use protocol::link::Link;

const SPLINTERS: &[&str] = &[
    "(",
    ")",
    "{",
    "}",
    "[",
    "]",
    "<",
    ">",
    ">>",
    "::",
    ";",
    ",",
    ".",
    "*",
    "&",
    "#",
    "##",
    "\\\n",
    "\n#if ",
    "\n#define ",
    "\n#endif\n",
    "\"",
    "'",
    "/*",
    "é",
    "\u{a0}",
    "0",
    "-1",
    "4294967295",
    "99999999999999999999",
    "1e999",
    "0x",
    "null",
    "void",
    "auto",
    "template",
    "struct",
    "return",
    "break",
    "sizeof",
    "varying",
    "uniform",
    "const",
    "array",
    "vec3",
    "...",
];

/// Names and numbers, and each other character by itself.
fn split_into_words(text: &str) -> Vec<&str> {
    let is_mark = |character: char| !character.is_alphanumeric() && character != '_';
    let mut words = Vec::new();
    for piece in text.split_inclusive(is_mark) {
        let (name, mark) = piece.split_at(piece.trim_end_matches(is_mark).len());
        words.extend([name, mark]);
    }
    words.retain(|word| !word.is_empty());
    words
}

fn next_name(words: &[&str], from: usize) -> Option<usize> {
    (from..words.len()).find(|&index| words[index].starts_with(char::is_alphanumeric))
}

/// Draws a `u32`, so that a seed gives the same on wasm as natively.
fn index_below(len: usize, random: &mut Rng) -> usize {
    random.u32(..len as u32) as usize
}

fn mutate(text: &str, random: &mut Rng) -> String {
    let mut words = split_into_words(text);
    for _ in 0..random.u32(1..4) {
        let at = index_below(words.len(), random);
        let other = index_below(words.len(), random);
        let splinter = SPLINTERS[index_below(SPLINTERS.len(), random)];
        match random.u32(..8) {
            0 => words[at] = "",
            1 => words[at] = splinter,
            2 => words.insert(at, splinter),
            3 => words.truncate(at + 1),
            // A name for a name keeps the syntax, and so reaches further in.
            _ => {
                if let Some(at) = next_name(&words, at)
                    && let Some(other) = next_name(&words, other)
                {
                    words[at] = words[other];
                }
            }
        }
    }
    words.concat()
}

/// Returns whether the experiment ran to its end.
async fn survive(engine: &mut Engine, mut experiment: Experiment) -> bool {
    experiment.step_limit = Some(2000);
    if let Ok(program) = compile(&experiment) {
        simd::compile(&program, simd::Mode::PLAIN);
        for (_, kernel) in program.device_kernels() {
            _ = gpu::print(&program, kernel);
        }
    }
    _ = fit(&mut experiment.clone(), None);
    engine.run(&experiment, &Options::default()).await.is_ok_and(|report| report.outputs.is_some())
}

/// `original` with a damaged kernel, and with damaged JSON and a damaged link if they still read.
fn damage(original: &Experiment, random: &mut Rng) -> Vec<Experiment> {
    let source = mutate(original.text(), random);
    let mut damaged = vec![Experiment { source: Some(source), ..original.clone() }];

    let fields = serde_json::to_string(&Experiment { source: None, ..original.clone() }).unwrap();
    if let Ok(reread) = Experiment::from_json(&mutate(&fields, random)) {
        damaged.push(Experiment { source: original.source.clone(), ..reread });
    }

    let link = Link { experiment: original.clone(), ..Link::default() };
    let mut fragment = link.fragment().unwrap().into_bytes();
    let at = index_below(fragment.len(), random);
    fragment[at] = random.alphanumeric() as u8;
    if let Ok(decoded) = Link::read(&String::from_utf8(fragment).unwrap()) {
        damaged.push(decoded.experiment);
    }
    damaged
}

/// Damages each case. `announce` is told of each experiment before it is tried.
pub async fn check_mutations(seeds: std::ops::Range<u64>, announce: impl Fn(&Experiment)) {
    let mut engine = Engine::new(|| 0.0);
    let mut ran = 0;
    let mut tried = 0;
    for seed in seeds {
        for case in cases() {
            let mut random = Rng::with_seed((seed << 16) | (tried & 0xFFFF));
            for experiment in damage(&case.experiment, &mut random) {
                announce(&experiment);
                ran += u64::from(survive(&mut engine, experiment).await);
            }
            tried += 1;
        }
    }
    assert!(ran > tried / 20, "only {ran} of {tried} got as far as running");
}

/// `n` of `open`, then `core`, then `n` of `close`.
fn nested(n: usize, open: &str, core: &str, close: &str) -> String {
    [&open.repeat(n), core, &close.repeat(n)].concat()
}

/// `link` for each of `numbers`, with `$k` as that number and `$j` as the one below it.
fn chained(numbers: impl Iterator<Item = usize>, link: &str) -> String {
    numbers
        .map(|k| link.replace("$k", &k.to_string()).replace("$j", &(k - 1).to_string()))
        .collect()
}

/// Statements about `x` and `o` that are both CUDA and WGSL.
fn growing_in_both(n: usize) -> Vec<String> {
    vec![
        format!("x = {};", nested(n, "(", "x", ")")),
        format!("x = {};", nested(n, "~", "x", "")),
        format!("x = {};", nested(n, "x+", "x", "")),
        format!("x = {};", nested(n, "o[", "0", "]")),
        format!("x = {};", nested(n, "abs(", "x", ")")),
        nested(n, "{", "x++;", "}"),
        nested(n, "if(x<9){", "x++;", "}"),
        nested(n, "if(x==1){x=2;}else ", "{x++;}", ""),
        nested(n, "while(x<1){", "x++;", "}"),
        "x++;".repeat(n),
        "if(x==1){return;}x++;".repeat(n),
        format!("while(x<1){{x++;{}}}", "if(x==1){continue;}".repeat(n)),
        format!("if({}){{x++;}}", nested(n, "x==1||", "x==2", "")),
    ]
}

/// Kernels that grow with `n`, each in one way.
fn growing_cuda(n: usize) -> Vec<String> {
    let kernel = |head: &str, body: &str| {
        format!("{head}\n__global__ void k(int *o) {{ int x = o[0]; {body} o[1] = x; }}")
    };
    let chain = |first: &str, link: &str| first.to_owned() + &chained(1..=n, link);
    let template = "template<int N> __device__ int f(int x){ \
                    if constexpr(N>0) return f<N-1>(x)+f<N-1>(x+1); else return x; }";
    let constexpr = "constexpr int f(int n){ return n<2?1:f(n-1)+f(n-2); }";
    let mut kernels = vec![
        kernel("", &format!("x = {};", nested(n, "x?1:", "x", ""))),
        kernel("", &nested(n, "x=", "x;", "")),
        kernel("", &format!("x = {};", nested(n, "(int)", "x", ""))),
        kernel("", &format!("int {};", nested(n, "*", "p", ""))),
        kernel("", &format!("int p{};", "[1]".repeat(n))),
        kernel("", &format!("x = {};", nested(n, "[&]{return ", "x", ";}()"))),
        kernel(&nested(n, "#if 1\n", "", "#endif\n"), ""),
        kernel(&format!("#if {}\n#endif", nested(n, "(", "1", ")")), ""),
        kernel(&nested(n, "namespace a{", "", "}"), ""),
        kernel("#define F(x) x", &format!("x = {};", nested(n, "F(", "x", ")"))),
        kernel(&chain("#define M0 x++;\n", "#define M$k M$j M$j\n"), &format!("M{n}")),
        kernel(&chain("#define M0 x++;\n", "#define M$k M$j\n"), &format!("M{n}")),
        kernel(&chain("struct S0{int a;};", "struct S$k{S$j a,b;};"), &format!("S{n} s={{}};")),
        kernel(&chain("struct S0{int a;};", "struct S$k{S$j a;};"), &format!("S{n} s={{}};")),
        kernel("template<class T> struct B{T a;};", &(nested(n, "B<", "int", ">") + " b;")),
        kernel(template, &format!("x=f<{n}>(x);")),
        kernel(constexpr, &format!("int a[f({n})%7+1];")),
        kernel("", &format!("{}x=a{n};", chain("int a0=x;", "int a$k=a$j+1;"))),
        kernel(&chain("const int c0=1;", "const int c$k=c$j;"), &format!("x=c{n};")),
        kernel(&chain("typedef int t0;", "typedef t$j t$k;"), &format!("x=(t{n})x;")),
    ];
    kernels.extend(growing_in_both(n).iter().map(|body| kernel("", body)));
    kernels
}

fn growing_wgsl(n: usize) -> Vec<String> {
    let kernel = |head: &str, body: &str| {
        format!(
            "@group(0) @binding(0) var<storage, read_write> o: array<i32>; {head}\n\
             @compute @workgroup_size(1) fn k() {{ var x = o[0]; {body} o[1] = x; }}"
        )
    };
    let chain = |first: &str, link: &str| first.to_owned() + &chained(1..=n, link);
    // WGSL may use a name before it is declared.
    let backwards = |first: &str, link: &str| chained((1..=n).rev(), link) + first;
    let identity = "fn f0(x:i32)->i32{return x;}";
    let call = format!("x=f{n}(x);");
    let mut kernels = vec![
        kernel(&chain(identity, "fn f$k(x:i32)->i32{return f$j(f$j(x));}"), &call),
        kernel(&chain(identity, "fn f$k(x:i32)->i32{return f$j(x);}"), &call),
        kernel(&chain("const c0=1;", "const c$k=c$j+1;"), &format!("x=c{n};")),
        kernel(&chain("struct S0{a:i32}", "struct S$k{a:S$j,b:S$j}"), &format!("var s=S{n}();")),
        kernel(&chain("struct S0{a:i32}", "struct S$k{a:S$j}"), &format!("var s=S{n}();")),
        kernel(&backwards("const c0=1;", "const c$k=c$j;"), &format!("x=c{n};")),
        kernel(&backwards("override c0=1;", "override c$k=c$j+1;"), &format!("x=c{n};")),
        kernel(&backwards("fn f0(){}", "fn f$k(){f$j();}"), &format!("f{n}();")),
        kernel("", &(chain("switch x{", "case $k:{x=$j;}") + "default:{}}")),
        kernel("", &format!("{}x=a{n};", chain("let a0=x;", "let a$k=a$j+a$j;"))),
        kernel("", &format!("var a:{};", nested(n, "array<", "i32", ",1>"))),
    ];
    kernels.extend(growing_in_both(n).iter().map(|body| kernel("", body)));
    kernels
}

fn growing(n: usize) -> Vec<(Language, String)> {
    let cuda = growing_cuda(n).into_iter().map(|source| (Language::Cuda, source));
    let wgsl = growing_wgsl(n).into_iter().map(|source| (Language::Wgsl, source));
    cuda.chain(wgsl).collect()
}

/// What is small must run. What is larger must run or be refused.
pub async fn check_growth(announce: impl Fn(&Experiment)) {
    let mut engine = Engine::new(|| 0.0);
    for n in [4, 28, 58, 115, 500, 7000] {
        for (language, source) in growing(n) {
            let mut experiment = Experiment::new(language, &source);
            experiment.args.insert("o".into(), serde_json::from_str(r#"{"i32": [0, 0]}"#).unwrap());
            if language.has_workgroup_size() {
                experiment.workgroup_size = vec![1.into()];
            }
            announce(&experiment);
            assert!(survive(&mut engine, experiment).await || n > 4, "{source}");
        }
    }
}
