//! Finding the step to go to.

use engine::Session;
use protocol::Seek;
use trace::{Step, Trace};

pub fn seek(session: &Session, from: u32, seek: &Seek) -> u32 {
    let trace = &session.trace;
    match seek {
        Seek::Barrier => trace.find_after(from, |step| step.has_barrier),
        Seek::Over => {
            let call_depth = |step: &Step| trace.site(step).calls.len();
            let own_depth = trace.step(from).map_or(0, call_depth);
            trace.find_after(from, |step| call_depth(step) <= own_depth)
        }
        Seek::Lines(lines) => trace.find_after(from, |step| lines.contains(&line_of(trace, step))),
        Seek::Line(line) => next_on_line(trace, from, *line),
    }
}

/// Starts again from the top if it must, and stays at `from` if no other step is on the line.
fn next_on_line(trace: &Trace, from: u32, line: u32) -> u32 {
    let is_on_line = |step: &Step| line_of(trace, step) == line;
    for start in [from, 0] {
        let found = trace.find_after(start, is_on_line);
        if found != from && trace.step(found).is_some_and(is_on_line) {
            return found;
        }
    }
    from
}

fn line_of(trace: &Trace, step: &Step) -> u32 {
    trace.program().source.line(trace.site(step).span)
}
