//! Facts: questions in a lesson's text that a run answers, such as `depth` or `active at "tile[lane] +=" 2`.

use base::words;
use engine::Session;
use experiment::Radix;
use ir::{SiteKind, Space};
use protocol::fact::{Answer, first_of, split};
use step::Now;
use trace::{Step, cells};

pub fn answer(query: &str, session: &Session) -> Result<Answer, String> {
    first_of(&split(query)?, |words| match words {
        ["hex", rest @ ..] => ask(rest, Radix::Hex, session),
        ["binary", rest @ ..] => ask(rest, Radix::Bin, session),
        _ => ask(words, Radix::Dec, session),
    })
}

fn ask(words: &[&str], radix: Radix, session: &Session) -> Result<Answer, String> {
    let (trace, program) = (&session.trace, &*session.program);
    let steps_of = |text: &str| {
        let is_it = |step: &Step| {
            let quote = program.source.quote(trace.site(step).span);
            let head = quote
                .split_once('{')
                .filter(|_| quote.contains("restrict"))
                .map_or(&*quote, |(head, _)| head);
            trace.site(step).kind != SiteKind::Resumed && head.contains(text)
        };
        (1..)
            .zip(&trace.steps)
            .filter(|(_, step)| is_it(step))
            .map(|(number, _)| number)
            .collect::<Vec<u32>>()
    };
    let plain = |text: String| Answer { text, ..Answer::default() };
    let unknown = |name: &str| format!("Nothing called `{name}` is known there.");
    match *words {
        ["times", text] => Ok(plain(steps_of(text).len().to_string())),
        [name, "on", text] => {
            let lines = session.checked.costs.by_line(program);
            let found = lines.iter().find(|(line, _)| {
                program
                    .source
                    .text()
                    .lines()
                    .nth(*line as usize - 1)
                    .is_some_and(|own| own.contains(text))
            });
            found
                .ok_or(format!("No line with `{text}` runs."))?
                .1
                .counter(name)
                .map(|value| plain(shown(name, value)))
                .ok_or(unknown(name))
        }
        [name, "at", text, ref rest @ ..] => {
            let (which, lane) = match *rest {
                [] | [_] => (rest.first().copied(), None),
                ["lane", lane] => (None, Some(lane)),
                [which, "lane", lane] => (Some(which), Some(lane)),
                _ => return Err(format!("`{}` cannot be read.", rest.join(" "))),
            };
            let (steps, which) = (steps_of(text), which.unwrap_or("1"));
            let step = if which == "last" {
                steps.last()
            } else {
                which.parse::<usize>().ok().and_then(|n| steps.get(n.checked_sub(1)?))
            };
            let &step = step.ok_or(format!(
                "A statement with `{text}` runs {}, so there is no number {which}.",
                words::count(steps.len(), "time")
            ))?;
            let (machine, Some(detail)) = trace.visit(step) else { return Err(unknown(name)) };
            let (now, lane) = (
                machine.now(),
                lane.and_then(|lane| lane.parse().ok()).unwrap_or(detail.active[0]),
            );
            let variable: Vec<String> = cells(&now, detail.site)
                .iter()
                .filter(|cell| {
                    cell.variable == name || format!("{}{}", cell.variable, cell.path) == name
                })
                .filter_map(|cell| Some(radix.show(cell.scalar, *cell.lanes.get(lane as usize)?)))
                .collect();
            let part = detail.notes.iter().find(|note| {
                program.source.quote(note.span) == name && note.active.contains(&lane)
            });
            let text = match (name, part) {
                ("active", _) => words::numbers(&detail.active),
                ("count", _) if variable.is_empty() => detail.active.len().to_string(),
                ("taken", _) => {
                    Some(words::numbers(detail.decision.as_deref().unwrap_or_default()))
                        .filter(|lanes| !lanes.is_empty())
                        .unwrap_or("none".into())
                }
                _ if !variable.is_empty() => variable.join(", "),
                _ if let Some(stored) = element(name, radix, &now) => stored,
                (_, Some(part)) => part
                    .registers
                    .iter()
                    .map(|reg| radix.show(now.kernel.ty(*reg), detail.values[reg][lane as usize]))
                    .collect::<Vec<_>>()
                    .join(", "),
                _ => return Err(unknown(name)),
            };
            Ok(Answer { text, step: Some(step), lane: Some(lane) })
        }
        [name] => {
            let counter = session.counter(name).map(|value| shown(name, value));
            let text = counter
                .or_else(|| element(name, radix, &trace.machine_at(u32::MAX).now()))
                .ok_or(unknown(name))?;
            Ok(Answer { text, step: Some(trace.last_step()), lane: None })
        }
        _ => Err(format!("`{}` is not a fact.", words.join(" "))),
    }
}

fn shown(counter: &str, value: f64) -> String {
    if counter == "utilisation" { format!("{:.0}%", value * 100.0) } else { value.to_string() }
}

/// The values of a buffer or a shared array, or of the part of one that `name` picks.
fn element(name: &str, radix: Radix, now: &Now) -> Option<String> {
    const MOST: usize = 32;
    let (id, memory) =
        (0..).map(ir::MemoryId).zip(&now.program.memories).find(|(id, memory)| {
            memory.space != Space::Private
                && name.split(['[', '.']).next() == Some(&memory.name)
                && !now.bytes(*id, 0).is_empty()
        })?;
    let leaves = (0..memory.size.min(1 << 16))
        .map(|offset| (offset, memory.ty.leaf(offset.into(), 1)))
        .filter(|(offset, leaf)| leaf.offset == i64::from(*offset));
    let is_named = |path: &str| {
        format!("{}{path}", memory.name)
            .strip_prefix(name)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    };
    let values = leaves.filter(|(_, leaf)| is_named(&leaf.path)).filter_map(|(offset, leaf)| {
        let scalar = leaf.scalar?;
        Some(radix.show(
            scalar,
            scalar.read(now.bytes(id, 0).get(offset as usize..(offset + scalar.size()) as usize)?),
        ))
    });
    let mut values: Vec<String> = values.take(MOST + 1).collect();
    values.get_mut(MOST).into_iter().for_each(|last| *last = "…".into());
    (!values.is_empty()).then(|| values.join(", "))
}
