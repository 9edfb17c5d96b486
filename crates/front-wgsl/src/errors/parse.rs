//! The errors of naga's parser. Most read well as they are, and only the common ones are reworded.

use super::{sentence, within, wording};
use crate::token::{self, Token};
use base::finding::{Finding, Kind};
use base::source::Source;
use base::words;
use naga::front::wgsl::ParseError;

/// What a misspelt name may have been, beside the learner's own names.
const PREDECLARED: &str = "
    workgroupBarrier storageBarrier workgroupUniformLoad arrayLength
    atomicAdd atomicSub atomicMin atomicMax atomicAnd atomicOr atomicXor atomicLoad atomicStore
    atomicExchange atomicCompareExchangeWeak
    subgroupAdd subgroupMin subgroupMax subgroupBallot subgroupShuffle subgroupShuffleDown
    subgroupShuffleXor subgroupBroadcast
    countOneBits select bitcast clamp floor sqrt length normalize array atomic
    global_invocation_id local_invocation_id local_invocation_index workgroup_id num_workgroups
    workgroup_size workgroup storage read_write uniform compute";

pub fn parse_error(error: &ParseError, source: &Source, tokens: &[Token]) -> Box<Finding> {
    moved_parse_error(error, source, tokens, |place| place)
}

/// For an error in a text that has moved. `original` gives each place in the learner's.
pub fn moved_parse_error(
    error: &ParseError,
    source: &Source,
    tokens: &[Token],
    original: impl Fn(naga::Span) -> naga::Span,
) -> Box<Finding> {
    let mut labels = error.labels().map(|(place, note)| (within(source, original(place)), note));
    let (place, note) = labels.next().unwrap_or_default();
    let text = source.slice(place);

    // These are WGSL, though naga lacks them.
    if matches!(text, "global_invocation_index" | "workgroup_index") {
        return Finding::unsupported(place, format!("the built-in value `{text}`"));
    }
    if wording::is_assignment_to_swizzle(error) {
        let what = "assignments to several components at once (`swizzle_assignment`)";
        let finding = Finding::unsupported(place, what);
        return Box::new(finding.help("Assign each component on its own."));
    }

    let mut finding = Finding::new(Kind::CompileError, sentence(error.message()));
    finding = finding.label(place, note);
    for (other_place, other_note) in labels {
        finding = finding.label(other_place, other_note);
    }

    let notes: Vec<&str> = error.notes().collect();
    if wording::is_unknown_name(error) {
        finding.message = format!("Nothing called `{text}` is in scope here.");
        finding.help = Some(match likely_meant(text, tokens) {
            Some(meant) => format!("Did you mean `{meant}`?"),
            None => "Declare it first, with `let` or `var`.".into(),
        });
    } else if wording::is_unsigned_negation(error) {
        let operand = text.trim_start_matches('-');
        finding.message = "WGSL has no minus for `u32`, which has no sign.".into();
        finding.help = Some(format!("Write `0u - {operand}`, which wraps round."));
    } else if text == "?" {
        let help = "WGSL has no `?:`. Write `select(if_false, if_true, condition)`.";
        finding.help = Some(help.into());
    } else if !notes.is_empty() {
        finding.help = Some(sentence(&notes.join("; ")));
    }
    Box::new(finding)
}

fn likely_meant<'a>(unknown: &str, tokens: &[Token<'a>]) -> Option<&'a str> {
    match unknown {
        // Names from other languages.
        "__syncthreads" | "barrier" => Some("workgroupBarrier"),
        "int" => Some("i32"),
        "uint" => Some("u32"),
        "float" => Some("f32"),
        "popcount" => Some("countOneBits"),
        "rsqrt" => Some("inverseSqrt"),
        _ => {
            let names = tokens.iter().filter(|token| token.kind == token::Kind::Word);
            let names = names.map(|token| token.text);
            words::nearest(unknown, names.chain(PREDECLARED.split_whitespace()))
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{self, kernel};
    use expect_test::{Expect, expect};

    fn check(body: &str, expected: Expect) {
        testing::check(&kernel("", body), expected);
    }

    #[test]
    fn an_unknown_name_gets_a_guess() {
        check(
            "let total = 1; let x = totl;",
            expect![[r#"
            Compile error: Nothing called `totl` is in scope here.
            - line 2, `totl` unknown identifier
            Help: Did you mean `total`?"#]],
        );
        check(
            "workgroupbarrier();",
            expect![[r#"
            Compile error: Nothing called `workgroupbarrier` is in scope here.
            - line 2, `workgroupbarrier` unknown identifier
            Help: Did you mean `workgroupBarrier`?"#]],
        );
        check(
            "let x = float(lane);",
            expect![[r#"
            Compile error: Nothing called `float` is in scope here.
            - line 2, `float` unknown identifier
            Help: Did you mean `f32`?"#]],
        );
        check(
            "let x = unheard_of;",
            expect![[r#"
            Compile error: Nothing called `unheard_of` is in scope here.
            - line 2, `unheard_of` unknown identifier
            Help: Declare it first, with `let` or `var`."#]],
        );
        testing::check(
            "@group(0) @binding(0) var<storge> data: u32;",
            expect![[r#"
            Compile error: Nothing called `storge` is in scope here.
            - line 1, `storge` unknown address space
            Help: Did you mean `storage`?"#]],
        );
    }

    #[test]
    fn habits_from_c_get_wgsls_way() {
        check(
            "let x = -lane;",
            expect![[r#"
            Compile error: WGSL has no minus for `u32`, which has no sign.
            - line 2, `-lane` invalid operand type for this operator
            Help: Write `0u - lane`, which wraps round."#]],
        );
        check(
            "let x = lane > 0 ? 1 : 2;",
            expect![[r#"
            Compile error: Expected `;`, found "?".
            - line 2, `?` expected `;`
            Help: WGSL has no `?:`. Write `select(if_false, if_true, condition)`."#]],
        );
    }

    #[test]
    fn wgsl_that_naga_lacks_is_not_called_wrong() {
        check(
            "var v = vec3(0); v.xy = vec2(1);",
            expect![[r#"
            Not supported: Lanelab does not run assignments to several components at once
              (`swizzle_assignment`).
            - line 2, `v.xy`
            Help: Assign each component on its own."#]],
        );
        testing::check(
            "fn f(@builtin(workgroup_index) i: u32) {}",
            expect![[r#"
            Not supported: Lanelab does not run the built-in value `workgroup_index`.
            - line 1, `workgroup_index`"#]],
        );
    }

    #[test]
    fn other_errors_keep_nagas_labels_and_notes() {
        check(
            "let x = 1; x = 2;",
            expect![[r#"
            Compile error: Invalid left-hand side of assignment.
            - line 2, `x` cannot assign to this expression
            - line 2, `x` this is an immutable binding
            Help: Consider declaring `x` with `var` instead of `let`."#]],
        );
    }
}
