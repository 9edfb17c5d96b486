//! Puts naga's errors into a teacher's words: the place, the cause and the fix.

use super::span;
use super::token::{Kind, Token};
use base::finding::Finding;
use base::source::{Source, Span};
use base::words;
use naga::valid::{ExpressionError, ValidationError};
use naga::{BinaryOperator, TypeInner, WithSpan};
use std::error::Error;

/// What a misspelt name may have been, beside the learner's own names.
const PREDECLARED: &str = "workgroupBarrier storageBarrier workgroupUniformLoad arrayLength atomicAdd atomicSub atomicMin \
    atomicMax atomicAnd atomicOr atomicXor atomicLoad atomicStore atomicExchange atomicCompareExchangeWeak subgroupAdd \
    subgroupMin subgroupMax subgroupBallot subgroupShuffle subgroupShuffleDown subgroupShuffleXor subgroupBroadcast \
    countOneBits select bitcast clamp floor sqrt length normalize array atomic global_invocation_id local_invocation_id \
    local_invocation_index workgroup_id num_workgroups workgroup_size workgroup storage read_write uniform compute";

/// Names from other languages, and WGSL's own.
const FOREIGN: [(&str, &str); 7] = [
    ("__syncthreads", "workgroupBarrier"),
    ("barrier", "workgroupBarrier"),
    ("int", "i32"),
    ("uint", "u32"),
    ("float", "f32"),
    ("popcount", "countOneBits"),
    ("rsqrt", "inverseSqrt"),
];

pub fn parse_error(
    error: &naga::front::wgsl::ParseError,
    source: &Source,
    tokens: &[Token],
) -> Box<Finding> {
    let mut labels = error.labels().map(|(at, text)| (span(at), text));
    let (place, note) = labels.next().unwrap_or_default();
    let place = within(source, place);
    let (text, message) = (source.slice(place), error.message());
    if matches!(text, "global_invocation_index" | "workgroup_index") {
        return Finding::unsupported(place, format!("the built-in value `{text}`"));
    }
    let notes: Vec<&str> = error.notes().collect();
    if notes.iter().any(|note| note.contains("assignments to swizzles")) {
        let finding = Finding::unsupported(
            place,
            "assignments to several components at once (`swizzle_assignment`)",
        );
        return Box::new(finding.help("Assign each component on its own."));
    }
    let mut finding =
        Finding::new(base::finding::Kind::CompileError, sentence(message)).label(place, note);
    for (other, text) in labels {
        finding = finding.label(within(source, other), text);
    }
    if message.contains("no definition in scope") || message.starts_with("unknown") {
        let own = tokens.iter().filter(|token| token.kind == Kind::Word).map(|token| token.text);
        let foreign = FOREIGN.iter().find(|(name, _)| *name == text).map(|(_, wgsl)| *wgsl);
        let meant = foreign.or(words::nearest(text, own.chain(PREDECLARED.split_whitespace())));
        finding.message = format!("Nothing called `{text}` is in scope here.");
        finding.help =
            Some(meant.map_or("Declare it first, with `let` or `var`.".into(), |meant| {
                format!("Did you mean `{meant}`?")
            }));
    } else if message.contains("`-` is not defined") && message.contains("u32") {
        finding.message = "WGSL has no minus for `u32`, which has no sign.".into();
        finding.help =
            Some(format!("Write `0u - {}`, which wraps round.", text.trim_start_matches('-')));
    } else if text == "?" {
        finding.help =
            Some("WGSL has no `?:`. Write `select(if_false, if_true, condition)`.".into());
    } else if !notes.is_empty() {
        finding.help = Some(sentence(&notes.join("; ")));
    }
    Box::new(finding)
}

pub fn validation_error(
    error: &WithSpan<ValidationError>,
    source: &Source,
    tokens: &[Token],
) -> Box<Finding> {
    let causes: Vec<&(dyn Error + 'static)> =
        std::iter::successors(Some(error.as_inner() as &dyn Error), |&cause| cause.source())
            .collect();
    let innermost = causes[causes.len() - 1];
    let spans =
        error.spans().map(|(at, _)| within(source, span(*at))).filter(|span| !span.is_empty());
    // The first span is the whole function or type; the narrowest of the rest on the statement is the fault.
    let spans: Vec<Span> = spans.collect();
    let mut place = spans.get(1).or(spans.first()).copied().unwrap_or_default();
    let text = source.quote(place);
    let float_atomic =
        tokens.windows(4).find(|it| it[0].text == "atomic" && it[2].text.starts_with('f'));
    let (message, help) = match innermost.downcast_ref::<ExpressionError>() {
        _ if let Some(declaration) = float_atomic => {
            place = super::token::covering(declaration);
            let help = "Scale the values to integers, or keep the float's bits in an `atomic<u32>` and retry with \
                        `atomicCompareExchangeWeak`.";
            ("WGSL has atomics only for `i32` and `u32`.".to_owned(), help.to_owned())
        }
        Some(ExpressionError::InvalidBinaryOperandTypes { op, lhs_type, rhs_type, .. }) => {
            let (left, right) = (type_name(lhs_type), type_name(rhs_type));
            let help = match (op, lhs_type.scalar(), rhs_type.scalar()) {
                (BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight, ..) => {
                    "Shift an integer, by a count of type `u32`.".to_owned()
                }
                (_, a, b) if a != b => format!(
                    "WGSL never converts by itself. Write `{left}(…)` round the right side, or `{right}(…)` round the left."
                ),
                _ => "Check that this operator takes these types.".to_owned(),
            };
            (
                format!("In `{text}`, the left side is `{left}` and the right side is `{right}`."),
                help,
            )
        }
        _ => reworded(&innermost.to_string(), &text),
    };
    let finding = Finding::error(place, message);
    if help.is_empty() { finding } else { Box::new(finding.help(help)) }
}

fn reworded(cause: &str, text: &str) -> (String, String) {
    let (message, help) = if cause.contains("doesn't match the type stored") {
        (
            format!("`{text}` is not of the type that it is assigned to."),
            "WGSL never converts by itself: write `u32(…)`, `i32(…)` or `f32(…)` round it.",
        )
    } else if cause.contains("destination for a store") {
        (
            format!("`{text}` cannot be written to."),
            "A buffer that the kernel writes needs `var<storage, read_write>`.",
        )
    } else if cause.contains("`if` condition") {
        (
            format!("The condition `{text}` is not a `bool`."),
            "Compare it: `x != 0`. For a vector, use `any(…)` or `all(…)`.",
        )
    } else {
        // Handles such as [12] mean nothing to a learner.
        let is_handle = |word: &&str| {
            word.starts_with('[')
                && word.trim_matches(|c: char| "[],.".contains(c)).parse::<u32>().is_ok()
        };
        (
            sentence(
                &cause.split(' ').filter(|word| !is_handle(word)).collect::<Vec<_>>().join(" "),
            ),
            "",
        )
    };
    (message, help.to_owned())
}

fn type_name(ty: &TypeInner) -> String {
    let scalar = ty.scalar().and_then(super::types::scalar).map_or("value", |scalar| scalar.name());
    match ty {
        TypeInner::Vector { size, .. } => format!("vec{}<{scalar}>", *size as u8),
        TypeInner::Matrix { columns, rows, .. } => {
            format!("mat{}x{}<{scalar}>", *columns as u8, *rows as u8)
        }
        TypeInner::Atomic(_) => format!("atomic<{scalar}>"),
        _ => scalar.to_owned(),
    }
}

fn sentence(text: &str) -> String {
    format!("{}.", words::capitalised(text.trim_end_matches('.')))
}

/// naga also reads what the bridge appended.
fn within(source: &Source, span: Span) -> Span {
    let end = source.text().len() as u32;
    Span { start: span.start.min(end), end: span.end.min(end) }
}
