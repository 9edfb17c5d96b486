//! Race-free kernels from a seed. One body serves every language, inside the frames in
//! `tests/generated`.
//!
//! A body grows from patterns, whose placeholders are replaced by further patterns until the depth
//! runs out:
//!
//! - `$e` is an expression, `$v` one that is no constant, `$c` a condition and `$x` a variable.
//! - `$s` is some statements, `$l` the same inside a loop, and `$w` inside a `switch`.
//! - `#` is a name for this level.

use super::run;
use engine::{Backend, Engine};
use experiment::{Experiment, Language};
use fastrand::Rng;
use serde_json::json;

const EDGES: [u32; 12] =
    [0, 1, 2, 31, 32, 33, 255, 0xFFFF, 0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FFFE, 0xFFFF_FFFF];

const LEAVES: &[&str] =
    &["a", "b", "c", "d", "i", "lane", "v.x", "v.w", "data[i]", "data[i + 3u]", "data[7]", "p[1]"];
const EXPRESSIONS: &[&str] = &[
    "($v + $e)",
    "($v - $e)",
    "($v * $e)",
    "($v & $e)",
    "($v | $e)",
    "($v ^ $e)",
    "(~$v)",
    "($v << ($e & 31u))",
    "($v >> ($e & 31u))",
    "signed_shift($v, $e & 31u)",
    "($v / ($e | 1u))",
    "($v % ($e | 2u))",
    "($v / 16u)",
    "U(S($v) / (S($v & 255u) + 1))",
    "U(S($v) % (-2 - S($v & 255u)))",
    "min($v, $v)",
    "U(max(S($v), S($v)))",
    "ones($v)",
    "zeros($v)",
    "select($v, $v, $c)",
    "data[$e % 1024u]",
    "p[$e & 3u]",
    "search($e, $e)",
    "U(F($v & 1023u) * 0.5f + F($v & 255u))",
];
const WIDE_EXPRESSIONS: &[&str] = &[
    "U(((U64)$v * (U64)$v) >> ($e & 63u))",
    "U((I64)S($v) * (I64)S($v) / (I64)(($e & 65535u) + 1u) >> 9)",
    "U((((U64)$v << 32) + (U64)$v) % ((U64)$v + 1))",
    "U(S((I8)$v))",
    "U((U16)$v)",
    "U((double)$v / (double)(($v & 255u) + 1u))",
];
const CONDITIONS: &[&str] = &[
    "($v < $e)",
    "(S($v) >= S($v))",
    "(($v & 1u) == 0u)",
    "(($v & 7u) != 3u)",
    "(lane < ($e & 31u))",
    "($c && $c)",
    "($c || $c)",
    "(!$c)",
];
const SIMPLE: &[&str] = &[
    "$x = $e;",
    "$x += $e;",
    "$x ^= $e;",
    "$x++;",
    "p[$e & 3u] = $e;",
    "out[4u * i + ($e & 3u)] += $e;",
    "bump(&$x, $e);",
    "turn(&v, $e);",
    "count($e & 3u, $e);",
];
const COMPOUND: &[&str] = &[
    "if ($c) {\n$s}",
    "if ($c) {\n$s} else {\n$s}",
    "for (var # = 0u; # < 3u; #++) {\na += #;\n$l}",
    "for (var # = $e & 3u; # < 4u; #++) {\nb ^= data[i + #];\n$l}",
    "{ var # = $e & 15u; while (# != 0u) {\n# >>= 1u;\n$l} }",
    "switch ($v & 3u) { case 0u: {\n$w break; } case 2u: {\n$w break; } \
     default: {\n$w break; } }",
];
const EXCHANGE: &str = "tile[lane] = $e;\nwait();\n$x ^= tile[$e % LANES];\nwait();\n";

pub struct Kernel {
    pub lanes: u32,
    pub data: Vec<u32>,
    body: String,
    width: u32,
    has_barriers: bool,
    is_wide: bool,
}

struct Writer {
    random: Rng,
    is_wide: bool,
    may_return: bool,
}

impl Writer {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.u32(..choices.len() as u32) as usize]
    }

    fn expand(&mut self, pattern: &str, depth: u32, in_loop: bool) -> String {
        let pattern = pattern.replace('#', &format!("k{depth}"));
        let mut pieces = pattern.split('$');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            text += &match &piece[..1] {
                "x" => self.pick(&LEAVES[..4]).into(),
                "e" if self.random.u32(..4) == 0 => {
                    format!("{}u", EDGES[self.random.u32(..12) as usize])
                }
                "e" | "v" => self.expression(depth.min(3)),
                "c" => {
                    let condition =
                        self.pick(if depth > 1 { CONDITIONS } else { &CONDITIONS[..5] });
                    self.expand(condition, depth.min(3).saturating_sub(1), false)
                }
                kind => self.statements(depth - 1, kind == "l" || (in_loop && kind == "s")),
            };
            text += &piece[1..];
        }
        text
    }

    fn expression(&mut self, depth: u32) -> String {
        let choices = match self.random.u32(..6) {
            _ if depth == 0 => LEAVES,
            0 | 1 => LEAVES,
            2 if self.is_wide => WIDE_EXPRESSIONS,
            _ => EXPRESSIONS,
        };
        let pattern = self.pick(choices);
        self.expand(pattern, depth.saturating_sub(1), false)
    }

    fn statements(&mut self, depth: u32, in_loop: bool) -> String {
        let statement = |_| {
            let pattern = match self.random.u32(..10) {
                0 if in_loop => self.pick(&["if ($c) { break; }", "if ($c) { continue; }"]),
                1 if self.may_return => "if ($c && $c) { out[4u * i] ^= $e; return; }",
                2..6 if depth > 2 => self.pick(COMPOUND),
                _ => self.pick(SIMPLE),
            };
            self.expand(pattern, depth, in_loop) + "\n"
        };
        [0, 1, 2].map(statement).concat()
    }
}

impl Kernel {
    pub fn new(seed: u64) -> Kernel {
        let mut writer =
            Writer { random: Rng::with_seed(seed), is_wide: seed % 4 > 1, may_return: false };
        let mut body =
            "var a = data[i]; var b = data[i + 128u]; var c = lane; var d = 9u;\n".to_owned();
        let has_barriers = seed % 2 == 1;
        if has_barriers {
            body += &writer.expand(
                &format!("$s{EXCHANGE}for (var r = 0u; r < 2u; r++) {{\n$s{EXCHANGE}}}\n"),
                4,
                false,
            );
        }
        writer.may_return = true;
        body += &writer.statements(5, false);
        body += "out[4u * i] += a; out[4u * i + 1u] += b; \
                 out[4u * i + 2u] += c ^ d; out[4u * i + 3u] += v.y + p[2];";
        let Writer { mut random, is_wide, .. } = writer;
        let lanes = [1, 5, 16, 32, 48, 64][random.u32(..6) as usize];
        let width = 4 << random.u32(..3);
        let data = (0..1024)
            .map(|_| if random.bool() { EDGES[random.u32(..12) as usize] } else { random.u32(..) });
        Kernel { lanes, data: data.collect(), body, width, has_barriers, is_wide }
    }

    /// Nothing where the language lacks what the kernel uses.
    pub fn experiment(&self, language: Language) -> Option<Experiment> {
        let frame = match language {
            Language::Wgsl => include_str!("../generated/frame.wgsl"),
            Language::Opencl => include_str!("../generated/frame.cl"),
            Language::Cuda => include_str!("../generated/frame.cu"),
            Language::Ispc => include_str!("../generated/frame.ispc"),
            Language::Amp => include_str!("../generated/frame.cpp"),
        };
        let frame = frame.replace("COMMON", include_str!("../generated/common.h"));
        let mut fields = json!({
            "language": language,
            "source": frame.replace("BODY", &self.body).replace("LANES", &self.lanes.to_string()),
            "subgroup_size": self.width,
            "args": {
                "data": { "u32": self.data },
                "out": { "u32": { "len": 1024 } },
                "total": { "u32": { "len": 1024 } },
            },
        });
        match language {
            Language::Wgsl | Language::Amp if self.is_wide => return None,
            Language::Ispc if self.has_barriers => return None,
            Language::Wgsl => fields["workgroups"] = json!([2]),
            Language::Opencl | Language::Cuda => {
                fields["workgroups"] = json!([2]);
                fields["workgroup_size"] = json!([self.lanes]);
            }
            Language::Ispc | Language::Amp => {}
        }
        Some(Experiment::from_json(&fields.to_string()).unwrap())
    }
}

/// Every language on every back end must give one result. In a browser, WGSL goes to WebGPU as it
/// is written.
pub async fn check_generated(seeds: std::ops::Range<u64>) {
    let mut engine = Engine::new(|| 0.0);
    for seed in seeds {
        let kernel = Kernel::new(seed);
        let mut first = None;
        for language in Language::ALL {
            let Some(experiment) = kernel.experiment(language) else { continue };
            for backend in [Backend::Step, Backend::Simd, Backend::Gpu] {
                let context = format!("seed {seed} on {backend:?}:\n{}\n", experiment.text());
                let (report, outputs) = run(&mut engine, &experiment, backend)
                    .await
                    .unwrap_or_else(|error| panic!("{context}{error}"));
                assert!(!report.has_errors(), "{context}{:?}", report.findings);
                assert!(outputs == *first.get_or_insert(outputs.clone()), "{context}differs");
            }
        }
    }
}
