//! Finding the step to go to.

use engine::Session;
use protocol::Seek;
use trace::Step;

pub fn seek(session: &Session, from: u32, seek: &Seek) -> u32 {
    let trace = &session.trace;
    let line = |step: &Step| session.program.source.line(trace.site(step).span);
    match seek {
        Seek::Barrier => trace.find_after(from, |step| step.has_barrier),
        Seek::Over => {
            let depth = from
                .checked_sub(1)
                .and_then(|index| trace.steps.get(index as usize))
                .map_or(0, |step| trace.site(step).calls.len());
            trace.find_after(from, |step| trace.site(step).calls.len() <= depth)
        }
        Seek::Lines(lines) => trace.find_after(from, |step| lines.contains(&line(step))),
        Seek::Line(wanted) => {
            let found =
                [from, 0].map(|start| trace.find_after(start, |step| line(step) == *wanted));
            found
                .into_iter()
                .find(|&step| {
                    step != from && step > 0 && line(&trace.steps[step as usize - 1]) == *wanted
                })
                .unwrap_or(from)
        }
    }
}
