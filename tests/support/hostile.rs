//! Input that is broken or past a limit must get an answer, never a panic, a hang or a stack overflow.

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

fn mutate(text: &str, random: &mut Rng) -> String {
    let mut words: Vec<&str> = text
        .split_inclusive(|c: char| !c.is_alphanumeric() && c != '_')
        .flat_map(|word| {
            let (name, mark) = word
                .split_at(word.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '_').len());
            [name, mark].into_iter().filter(|part| !part.is_empty())
        })
        .collect();
    for _ in 0..random.u32(1..4) {
        let [at, other] = [0; 2].map(|_| random.u32(..words.len() as u32) as usize);
        let splinter = SPLINTERS[random.u32(..SPLINTERS.len() as u32) as usize];
        let is_name = |word: &&str| word.starts_with(char::is_alphanumeric);
        match random.u32(..8) {
            0 => words[at] = "",
            1 => words[at] = splinter,
            2 => words.insert(at, splinter),
            3 => words.truncate(at + 1),
            // A name for a name keeps the syntax, and so reaches further in.
            _ => {
                if let [Some(at), Some(other)] = [at, other]
                    .map(|from| words[from..].iter().position(is_name).map(|it| from + it))
                {
                    words[at] = words[other];
                }
            }
        }
    }
    words.concat()
}

async fn survive(engine: &mut Engine, mut experiment: Experiment) -> bool {
    experiment.step_limit = Some(2000);
    if let Ok(program) = compile(&experiment) {
        simd::compile(&program, simd::Mode::PLAIN);
        program.device_kernels().for_each(|(_, kernel)| _ = gpu::print(&program, kernel));
    }
    _ = fit(&mut experiment.clone(), None);
    engine.run(&experiment, &Options::default()).await.is_ok_and(|report| report.outputs.is_some())
}

/// Damages each case's kernel, its experiment and its link. `announce` is told of each before it is tried.
pub async fn check_mutations(seeds: std::ops::Range<u64>, announce: impl Fn(&Experiment)) {
    let (mut engine, mut ran, mut tried) = (Engine::new(|| 0.0), 0, 0);
    for (seed, case) in seeds.flat_map(|seed| cases().map(move |case| (seed, case))) {
        let (mut random, original) = (Rng::with_seed(seed << 16 | tried & 0xFFFF), case.experiment);
        let source = Some(mutate(original.text(), &mut random));
        let fields = Experiment { source: None, ..original.clone() };
        let reread =
            Experiment::from_json(&mutate(&serde_json::to_string(&fields).unwrap(), &mut random));
        let mut link = Link { experiment: original.clone(), ..Link::default() }
            .fragment()
            .unwrap()
            .into_bytes();
        let at = random.u32(..link.len() as u32) as usize;
        link[at] = random.alphanumeric() as u8;
        let decoded =
            Link::read(&String::from_utf8(link).unwrap()).ok().map(|link| link.experiment);
        let reread = reread.ok().map(|it| Experiment { source: original.source.clone(), ..it });
        for experiment in
            [Some(Experiment { source, ..original }), reread, decoded].into_iter().flatten()
        {
            announce(&experiment);
            ran += u64::from(survive(&mut engine, experiment).await);
        }
        tried += 1;
    }
    assert!(ran > tried / 20, "only {ran} of {tried} got as far as running");
}

/// Kernels that grow with `n`, each in one way.
fn growing(n: usize) -> Vec<(Language, String)> {
    let nest = |open: &str, core: &str, close: &str| {
        [open.repeat(n), core.into(), close.repeat(n)].concat()
    };
    let chain =
        |line: &dyn Fn(usize, usize) -> String| (1..=n).map(|k| line(k, k - 1)).collect::<String>();
    let backwards = |line: &dyn Fn(usize, usize) -> String| {
        (1..=n).rev().map(|k| line(k, k - 1)).collect::<String>()
    };
    let cuda = |head: String, body: String| {
        (
            Language::Cuda,
            format!("{head}\n__global__ void k(int *o) {{ int x = o[0]; {body} o[1] = x; }}"),
        )
    };
    let wgsl = |head: String, body: String| {
        let binding = "@group(0) @binding(0) var<storage, read_write> o: array<i32>;";
        (
            Language::Wgsl,
            format!(
                "{binding} {head}\n@compute @workgroup_size(1) fn k() {{ var x = o[0]; {body} o[1] = x; }}"
            ),
        )
    };
    let bodies = [
        format!("x = {};", nest("(", "x", ")")),
        format!("x = {};", nest("~", "x", "")),
        format!("x = {};", nest("x+", "x", "")),
        format!("x = {};", nest("o[", "0", "]")),
        format!("x = {};", nest("abs(", "x", ")")),
        nest("{", "x++;", "}"),
        nest("if(x<9){", "x++;", "}"),
        nest("if(x==1){x=2;}else ", "{x++;}", ""),
        nest("while(x<1){", "x++;", "}"),
        nest("x++;", "", ""),
        nest("if(x==1){return;}x++;", "", ""),
        format!("while(x<1){{x++;{}}}", nest("if(x==1){continue;}", "", "")),
        format!("if({}){{x++;}}", nest("x==1||", "x==2", "")),
    ];
    let mut all: Vec<_> = bodies
        .iter()
        .flat_map(|body| [cuda(String::new(), body.clone()), wgsl(String::new(), body.clone())])
        .collect();
    all.extend([
        cuda(String::new(), format!("x = {};", nest("x?1:", "x", ""))),
        cuda(String::new(), nest("x=", "x;", "")),
        cuda(String::new(), format!("x = {};", nest("(int)", "x", ""))),
        cuda(String::new(), format!("int {};", nest("*", "p", ""))),
        cuda(String::new(), format!("int p{};", nest("[1]", "", ""))),
        cuda(String::new(), format!("x = {};", nest("[&]{return ", "x", ";}()"))),
        cuda(nest("#if 1\n", "", "#endif\n"), String::new()),
        cuda(format!("#if {}\n#endif", nest("(", "1", ")")), String::new()),
        cuda(nest("namespace a{", "", "}"), String::new()),
        cuda("#define F(x) x".into(), format!("x = {};", nest("F(", "x", ")"))),
        cuda(format!("#define M0 x++;\n{}", chain(&|k, j| format!("#define M{k} M{j} M{j}\n"))), format!("M{n}")),
        cuda(format!("#define M0 x++;\n{}", chain(&|k, j| format!("#define M{k} M{j}\n"))), format!("M{n}")),
        cuda(
            format!("struct S0{{int a;}};{}", chain(&|k, j| format!("struct S{k}{{S{j} a,b;}};"))),
            format!("S{n} s={{}};"),
        ),
        cuda(
            format!("struct S0{{int a;}};{}", chain(&|k, j| format!("struct S{k}{{S{j} a;}};"))),
            format!("S{n} s={{}};"),
        ),
        cuda("template<class T> struct B{T a;};".into(), format!("{} b;", nest("B<", "int", ">"))),
        cuda(
            "template<int N> __device__ int f(int x){ if constexpr(N>0) return f<N-1>(x)+f<N-1>(x+1); else return x; }"
                .into(),
            format!("x=f<{n}>(x);"),
        ),
        cuda("constexpr int f(int n){ return n<2?1:f(n-1)+f(n-2); }".into(), format!("int a[f({n})%7+1];")),
        wgsl(
            format!(
                "fn f0(x:i32)->i32{{return x;}}{}",
                chain(&|k, j| format!("fn f{k}(x:i32)->i32{{return f{j}(f{j}(x));}}"))
            ),
            format!("x=f{n}(x);"),
        ),
        wgsl(
            format!(
                "fn f0(x:i32)->i32{{return x;}}{}",
                chain(&|k, j| format!("fn f{k}(x:i32)->i32{{return f{j}(x);}}"))
            ),
            format!("x=f{n}(x);"),
        ),
        wgsl(format!("const c0=1;{}", chain(&|k, j| format!("const c{k}=c{j}+1;"))), format!("x=c{n};")),
        wgsl(
            format!("struct S0{{a:i32}}{}", chain(&|k, j| format!("struct S{k}{{a:S{j},b:S{j}}}"))),
            format!("var s=S{n}();"),
        ),
        wgsl(
            format!("struct S0{{a:i32}}{}", chain(&|k, j| format!("struct S{k}{{a:S{j}}}"))),
            format!("var s=S{n}();"),
        ),
        wgsl(format!("{}const c0=1;", backwards(&|k, j| format!("const c{k}=c{j};"))), format!("x=c{n};")),
        wgsl(format!("{}override c0=1;", backwards(&|k, j| format!("override c{k}=c{j}+1;"))), format!("x=c{n};")),
        wgsl(format!("{}fn f0(){{}}", backwards(&|k, j| format!("fn f{k}(){{f{j}();}}"))), format!("f{n}();")),
        wgsl(String::new(), format!("switch x{{{}default:{{}}}}", chain(&|k, j| format!("case {k}:{{x={j};}}")))),
        cuda(String::new(), format!("int a0=x;{}x=a{n};", chain(&|k, j| format!("int a{k}=a{j}+1;")))),
        cuda(format!("const int c0=1;{}", chain(&|k, j| format!("const int c{k}=c{j};"))), format!("x=c{n};")),
        cuda(format!("typedef int t0;{}", chain(&|k, j| format!("typedef t{j} t{k};"))), format!("x=(t{n})x;")),
        wgsl(String::new(), format!("let a0=x;{}x=a{n};", chain(&|k, j| format!("let a{k}=a{j}+a{j};")))),
        wgsl(String::new(), format!("var a:{};", nest("array<", "i32", ",1>"))),
    ]);
    all
}

/// What is small must run. What is larger must run or be refused.
pub async fn check_growth(announce: impl Fn(&Experiment)) {
    let mut engine = Engine::new(|| 0.0);
    for n in [4, 28, 58, 115, 500, 7000] {
        for (language, source) in growing(n) {
            let mut experiment = Experiment::new(language, &source);
            experiment.args.insert("o".into(), serde_json::from_str(r#"{"i32": [0, 0]}"#).unwrap());
            experiment.workgroup_size.extend(language.has_workgroup_size().then_some(1.into()));
            announce(&experiment);
            assert!(survive(&mut engine, experiment).await || n > 4, "{source}");
        }
    }
}
