//! A run's copies and launches as a row of stages. Alike calls in a row are one stage, and of a
//! long row only those near the launch being stepped are shown.

use base::source::Source;
use base::words;
use engine::{Call, CallKind, Direction, LaunchCall, OpenRun, Whole};
use protocol::program::rank;
use protocol::{Stage, StageKind, Strip};

/// How many stages are shown on each side of the launch being stepped.
const NEIGHBOURS: usize = 3;
/// An experiment with no more workgroups than this is best seen whole.
const FEW_WORKGROUPS: u64 = 16;

pub(crate) fn strip(run: &OpenRun) -> Option<Strip> {
    let focus = run.focus();
    let source = match &run.whole {
        Whole::Program(program) => Some(program.source()),
        Whole::Experiment { session, .. } => {
            let workgroups: u64 = run.launches().map(|own| u64::from(own.workgroups())).sum();
            let is_small = workgroups <= FEW_WORKGROUPS && !session.trace.is_cut_short;
            if workgroups == 0 || (is_small && focus.is_none()) {
                return None;
            }
            None
        }
    };
    let shown = focus.map(|focus| focus.launch);
    let launch = run.launches().nth(shown.unwrap_or(0) as usize);
    Some(Strip {
        stages: stages(run.calls(), shown, source),
        launches: run.launches().count() as u32,
        focus,
        grid: launch.map_or([1; 3], |launch| launch.grid),
    })
}

fn are_alike(first: &Call, second: &Call) -> bool {
    match (&first.kind, &second.kind) {
        (CallKind::Copy { direction: one, .. }, CallKind::Copy { direction: other, .. }) => {
            one == other
        }
        (CallKind::Fill { .. }, CallKind::Fill { .. }) => true,
        (CallKind::Launch(one), CallKind::Launch(other)) => {
            (&one.name, one.grid, one.workgroup_size, one.number.is_some())
                == (&other.name, other.grid, other.workgroup_size, other.number.is_some())
        }
        _ => false,
    }
}

fn launch_numbers(calls: &[Call]) -> impl DoubleEndedIterator<Item = u32> {
    calls.iter().filter_map(|call| call.made_launch()?.number)
}

fn stages(calls: &[Call], shown: Option<u32>, source: Option<&Source>) -> Vec<Stage> {
    let groups: Vec<&[Call]> = calls.chunk_by(are_alike).collect();
    let holds_shown = |group: &[Call]| launch_numbers(group).any(|number| Some(number) == shown);
    let centre = groups.iter().position(|group| holds_shown(group)).unwrap_or(0);
    let end = groups.len().min(centre.max(NEIGHBOURS) + NEIGHBOURS + 1);
    let start = end.saturating_sub(2 * NEIGHBOURS + 1);
    let calls_in = |groups: &[&[Call]]| groups.iter().map(|group| group.len()).sum::<usize>();
    let earlier = &calls[..calls_in(&groups[..start])];
    let later = &calls[calls_in(&groups[..end])..];

    let mut stages = vec![];
    if !earlier.is_empty() {
        stages.push(gap(earlier, "earlier", launch_numbers(earlier).next_back()));
    }
    for group in &groups[start..end] {
        stages.push(stage(group, holds_shown(group), source));
    }
    if !later.is_empty() {
        stages.push(gap(later, "more", launch_numbers(later).next()));
    }
    stages
}

fn gap(calls: &[Call], when: &str, opens: Option<u32>) -> Stage {
    let text = format!("{} {when}", words::grouped(calls.len() as u64));
    Stage { text, detail: "Launches and copies".into(), kind: StageKind::Gap, opens }
}

fn stage(calls: &[Call], is_shown: bool, source: Option<&Source>) -> Stage {
    let count = calls.len() as u64;
    let mut details = vec![];
    if let Some(source) = source {
        let mut lines: Vec<u32> = calls.iter().map(|call| source.line(call.span)).collect();
        lines.sort_unstable();
        lines.dedup();
        details.push(format!(
            "{} {}",
            if lines.len() == 1 { "Line" } else { "Lines" },
            words::numbers(&lines)
        ));
    }
    let bytes = || words::count(calls.iter().map(bytes_moved).sum::<u64>(), "byte");
    let (text, kind) = match &calls[0].kind {
        CallKind::Copy { direction, .. } => {
            details.push(bytes());
            let noun = if count == 1 { "copy" } else { "copies" };
            (format!("{} {noun} {}", words::grouped(count), way(*direction)), StageKind::Transfer)
        }
        CallKind::Fill { .. } => {
            details.push(bytes());
            (words::count(count, "memset"), StageKind::Transfer)
        }
        CallKind::Launch(launch) => {
            let mut text = launch_text(launch, source.is_some());
            if count > 1 {
                text += &format!(" × {}", words::grouped(count));
            }
            let kind = match launch.number {
                None => StageKind::FailedLaunch,
                Some(_) if is_shown => StageKind::ShownLaunch,
                Some(_) => StageKind::Launch,
            };
            details.push(
                if launch.number.is_some() { "click to step through it" } else { "it failed" }
                    .into(),
            );
            (text, kind)
        }
    };
    let detail = words::capitalised(&details.join(": "));
    Stage { text, detail, kind, opens: launch_numbers(calls).next() }
}

fn bytes_moved(call: &Call) -> u64 {
    match call.kind {
        CallKind::Copy { bytes, .. } | CallKind::Fill { bytes } => bytes.into(),
        CallKind::Launch(_) => 0,
    }
}

fn way(direction: Direction) -> &'static str {
    match direction {
        Direction::ToDevice => "to the GPU",
        Direction::ToHost => "back",
        Direction::WithinDevice => "on the GPU",
        Direction::WithinHost => "on the host",
    }
}

/// As a program writes it, or else the kernel's name alone.
fn launch_text(launch: &LaunchCall, is_in_program: bool) -> String {
    let written = |sizes: [u32; 3]| match &sizes[..rank(sizes)] {
        [only] => only.to_string(),
        several => {
            format!("({})", several.iter().map(u32::to_string).collect::<Vec<_>>().join(","))
        }
    };
    if is_in_program {
        format!("{}<<<{},{}>>>", launch.name, written(launch.grid), written(launch.workgroup_size))
    } else {
        launch.name.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use expect_test::{Expect, expect};

    /// A call for each letter: `u`p, `d`own, a `f`ailed launch, or the launch of a kernel of that
    /// name.
    fn check(letters: &str, shown: u32, expected: Expect) {
        let mut numbers = 0..;
        let mut kind = |letter: char| match letter {
            'u' => CallKind::Copy { direction: Direction::ToDevice, bytes: 4 },
            'd' => CallKind::Copy { direction: Direction::ToHost, bytes: 4 },
            _ => CallKind::Launch(LaunchCall {
                number: if letter == 'f' { None } else { numbers.next() },
                name: letter.to_string().into(),
                grid: [4, 2, 1],
                workgroup_size: [32, 1, 1],
                checked_workgroups: 0,
            }),
        };
        let calls: Vec<Call> = letters
            .chars()
            .map(|letter| Call { span: Default::default(), kind: kind(letter) })
            .collect();
        let line = |stage: &Stage| format!("{} {:?} {:?}\n", stage.text, stage.kind, stage.opens);
        let stages = stages(&calls, Some(shown), Some(&Source::new("")));
        expected.assert_eq(&stages.iter().map(line).collect::<String>());
    }

    #[test]
    fn alike_calls_in_a_row_are_one_stage() {
        check(
            "uuuaaabfd",
            2,
            expect![[r#"
            3 copies to the GPU Transfer None
            a<<<(4,2),32>>> × 3 ShownLaunch Some(0)
            b<<<(4,2),32>>> Launch Some(3)
            f<<<(4,2),32>>> FailedLaunch None
            1 copy back Transfer None
        "#]],
        );
    }

    #[test]
    fn a_long_row_shows_what_is_near() {
        check(
            &"ab".repeat(500),
            700,
            expect![[r#"
            697 earlier Gap Some(696)
            b<<<(4,2),32>>> Launch Some(697)
            a<<<(4,2),32>>> Launch Some(698)
            b<<<(4,2),32>>> Launch Some(699)
            a<<<(4,2),32>>> ShownLaunch Some(700)
            b<<<(4,2),32>>> Launch Some(701)
            a<<<(4,2),32>>> Launch Some(702)
            b<<<(4,2),32>>> Launch Some(703)
            296 more Gap Some(704)
        "#]],
        );
    }
}
