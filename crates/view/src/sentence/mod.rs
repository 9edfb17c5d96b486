//! One sentence for the step: who runs, why the others wait, and one lane's arithmetic with its
//! real values.
//!
//! It is composed as plain text with `code` between backticks, and becomes markup only at the end.

mod arithmetic;
mod assignment;
mod filler;
mod who;

use crate::scene::Scene;
use base::words;
use protocol::markup::{clipped, prose, put};
use trace::Detail;

const LONGEST_EXPANSION: usize = 110;

struct Sentence {
    place: String,
    story: String,
}

pub(crate) fn describe(scene: &Scene) -> String {
    let Sentence { place, story } = compose(scene);
    format!("<strong>{}.</strong> {}", prose(&place), prose(&story))
}

fn compose(scene: &Scene) -> Sentence {
    let Some(detail) = scene.detail else {
        let steps = words::count(scene.session.trace.last_step(), "step");
        let advice = "press Step, or the right arrow key";
        let story = match scene.session.only() {
            Some(_) => {
                let word = scene.now.program.rules.workgroup_word;
                format!("This {word} has not begun. It has {steps}: {advice}.")
            }
            None => format!("Nothing has run yet. The run has {steps}: {advice}."),
        };
        return Sentence { place: "Start".to_owned(), story };
    };

    let mut story = who::who_runs(scene, detail);
    let lane = detail.active_or_first(scene.lane);
    if let Some(expansion) = &scene.now.kernel.site(detail.site).expansion {
        put!(story, " From the macro: `{}`", clipped(expansion, LONGEST_EXPANSION));
    } else if let Some(arithmetic) = arithmetic::of_lane(scene, detail, lane) {
        let subject = if is_host(scene) { "There".to_owned() } else { format!("Lane {lane}") };
        put!(story, " {}", arithmetic.told_of(&subject));
    }
    Sentence { place: place(scene, detail), story }
}

/// Such as "Line 7 in `add`, workgroup 2".
fn place(scene: &Scene, detail: &Detail) -> String {
    let site = scene.now.kernel.site(detail.site);
    let group = scene.now.group;
    let mut place = format!("Line {}", scene.source().line_name(site.span));
    if let Some(function) = site.calls.last() {
        put!(place, " in `{function}`");
    }
    // The page names a workgroup that is stepped alone.
    if scene.session.only().is_some() {
        return place;
    }
    if group.grid != [1; 3] {
        put!(place, ", workgroup {}", group.index);
    }
    if let Some(launch) = group.launch
        && scene.session.experiment.launches.len() > 1
    {
        put!(place, ", launch {}", launch + 1);
    }
    place
}

/// A host routine that runs in lock-step is a gang of lanes in its own right, as in ISPC.
fn is_host(scene: &Scene) -> bool {
    scene.now.group.launch.is_none() && !scene.now.kernel.lock_step
}

#[cfg(test)]
mod tests {
    use super::compose;
    use crate::testing::{at_step, look, run};
    use expect_test::{Expect, expect};
    use protocol::Viewing;

    /// The story of the last step, told of lane 1, with a line for each sentence.
    fn check(body: &str, expect: Expect) {
        let session = run(body);
        let viewing = Viewing { lane: Some(1), ..at_step(session.trace.last_step()) };
        expect.assert_eq(&look(&session, &viewing, compose).story.replace(". ", ".\n"));
    }

    #[test]
    fn an_assignment_is_worked_through() {
        check(
            "out[i] = input[i] + input[i + 1];",
            expect![[r#"
            All 8 lanes run.
            Lane 1: `out[1] = input[1] + input[2] = 2 + 3 = 5`"#]],
        );
        check(
            "var x = 3u; x *= i + 1;",
            expect![[r#"
            All 8 lanes run.
            Lane 1: `x = x * (i + 1) = 3 * (1 + 1) = 6`"#]],
        );
        check(
            "var x = i; x++;",
            expect![[r#"
            All 8 lanes run.
            Lane 1: `x = x + 1 = 1 + 1 = 2`"#]],
        );
        check(
            "var x = i; x = 4;",
            expect![[r#"
            All 8 lanes run.
            Lane 1: `x = 4`"#]],
        );
    }

    #[test]
    fn idle_lanes_are_accounted_for() {
        check(
            "if i == 7 { return; } if i < 2 { out[i] = 1; }",
            expect![[r#"
            Lanes 0 and 1 run; 5 wait, as `i < 2` is false; 1 has finished.
            Lane 1: `out[1] = 1`"#]],
        );
    }

    #[test]
    fn tests_and_barriers_give_their_outcome() {
        check(
            "if i % 2 == 0 {}",
            expect![[r#"
            All 8 lanes test `i % 2 == 0`: true for lanes 0, 2, 4 and 6.
            Lane 1: `1 % 2 == 0` is false."#]],
        );
        check(
            "workgroupBarrier();",
            expect![[r#"
            All 8 lanes reach the barrier.
            Every lane is here, so all go on, and see what was written before it."#]],
        );
    }
}
