//! Facts: questions in a lesson's text that a run answers. docs/teaching.md describes them.
//!
//! ```text
//! fact     = question ("or" question)*
//! question = ("hex" | "binary")? ( NAME
//!                                | "times" TEXT
//!                                | NAME "on" TEXT
//!                                | NAME "at" TEXT (NUMBER | "last")? ("lane" NUMBER)? )
//! ```
//!
//! `TEXT` is a piece of a statement, so that a fact outlasts edits that move the statement.

use base::words;
use engine::Session;
use experiment::Radix;
use ir::{Memory, MemoryId, SiteKind, Space};
use protocol::fact::{self, Answer, UnclosedQuote};
use step::Now;
use trace::{Detail, Step, cells};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum FactError {
    #[error(transparent)]
    UnclosedQuote(#[from] UnclosedQuote),
    #[error("`{words}` is not a fact.")]
    NotAFact { words: String },
    #[error("`{words}` cannot be read.")]
    UnreadablePlace { words: String },
    #[error("Nothing called `{name}` is known there.")]
    UnknownName { name: String },
    #[error("No line with `{text}` runs.")]
    NoSuchLine { text: String },
    #[error(
        "A statement with `{text}` runs {times}, so there is no number {occurrence}.",
        times = words::count(*.runs, "time")
    )]
    NoSuchOccurrence { text: String, runs: usize, occurrence: String },
}

pub fn answer(query: &str, session: &Session) -> Result<Answer, FactError> {
    let words = fact::split(query)?;
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    fact::first_of(&words, |question| match question {
        ["hex", rest @ ..] => Asker { session, radix: Radix::Hex }.ask(rest),
        ["binary", rest @ ..] => Asker { session, radix: Radix::Bin }.ask(rest),
        _ => Asker { session, radix: Radix::Dec }.ask(question),
    })
}

struct Asker<'a> {
    session: &'a Session,
    radix: Radix,
}

impl Asker<'_> {
    fn ask(&self, question: &[&str]) -> Result<Answer, FactError> {
        match *question {
            [name] => self.after_the_run(name),
            ["times", text] => {
                let times = self.steps_running(text).len();
                Ok(Answer { text: times.to_string(), step: None, lane: None })
            }
            [counter, "on", text] => self.counter_on_line(counter, text),
            [name, "at", text, ref place @ ..] => self.at_step(name, text, place),
            _ => Err(FactError::NotAFact { words: question.join(" ") }),
        }
    }

    /// A counter's total, or what a buffer ends with.
    fn after_the_run(&self, name: &str) -> Result<Answer, FactError> {
        let trace = &self.session.trace;
        let text = match self.session.counter(name) {
            Some(total) => show_counter(name, total),
            None => {
                let machine = trace.machine_at(u32::MAX);
                self.stored(name, &machine.now()).ok_or_else(|| unknown(name))?
            }
        };
        Ok(Answer { text, step: Some(trace.last_step()), lane: None })
    }

    fn counter_on_line(&self, counter: &str, text: &str) -> Result<Answer, FactError> {
        let program = &self.session.program;
        let source_lines: Vec<&str> = program.source.text().lines().collect();
        for (line, cost) in self.session.checked.costs.by_line(program) {
            if source_lines.get(line as usize - 1).is_some_and(|source| source.contains(text)) {
                let value = cost.counter(counter).ok_or_else(|| unknown(counter))?;
                return Ok(Answer { text: show_counter(counter, value), step: None, lane: None });
            }
        }
        Err(FactError::NoSuchLine { text: text.to_owned() })
    }

    fn at_step(&self, name: &str, text: &str, place: &[&str]) -> Result<Answer, FactError> {
        let (occurrence, lane) = match *place {
            [] => ("1", None),
            [occurrence] => (occurrence, None),
            ["lane", lane] => ("1", lane.parse().ok()),
            [occurrence, "lane", lane] => (occurrence, lane.parse().ok()),
            _ => return Err(FactError::UnreadablePlace { words: place.join(" ") }),
        };
        let step = self.find_step(text, occurrence)?;
        let (machine, detail) = self.session.trace.visit(step);
        let detail = detail.ok_or_else(|| unknown(name))?;
        let lane = lane.unwrap_or(detail.active[0]);
        let text = self.value(name, &machine.now(), &detail, lane).ok_or_else(|| unknown(name))?;
        Ok(Answer { text, step: Some(step), lane: Some(lane) })
    }

    /// `occurrence` is `last`, or counts from 1.
    fn find_step(&self, text: &str, occurrence: &str) -> Result<u32, FactError> {
        let steps = self.steps_running(text);
        let found = match occurrence.parse::<usize>() {
            Ok(number @ 1..) => steps.get(number - 1),
            _ if occurrence == "last" => steps.last(),
            _ => None,
        };
        found.copied().ok_or_else(|| FactError::NoSuchOccurrence {
            text: text.to_owned(),
            runs: steps.len(),
            occurrence: occurrence.to_owned(),
        })
    }

    /// The numbers of the steps that start a statement with `text` in it.
    fn steps_running(&self, text: &str) -> Vec<u32> {
        let steps = (1..).zip(&self.session.trace.steps);
        steps.filter(|(_, step)| self.runs(step, text)).map(|(number, _)| number).collect()
    }

    fn runs(&self, step: &Step, text: &str) -> bool {
        let site = self.session.trace.site(step);
        if site.kind == SiteKind::Resumed {
            return false;
        }
        let statement = self.session.program.source.quote(site.span);
        match statement.split_once('{') {
            // In C++ AMP the whole kernel is written inside the statement that launches it, as a
            // `restrict(amp)` lambda. That statement would otherwise match any text.
            Some((before_lambda, _)) if statement.contains("restrict") => {
                before_lambda.contains(text)
            }
            _ => statement.contains(text),
        }
    }

    /// What `name` means after a step. A variable called `count` hides the count of active lanes.
    fn value(&self, name: &str, now: &Now, detail: &Detail, lane: u32) -> Option<String> {
        let variable = self.variable(name, now, detail, lane);
        match name {
            "active" => Some(words::numbers(&detail.active)),
            "count" if variable.is_none() => Some(detail.active.len().to_string()),
            "taken" => match detail.decision.as_deref() {
                None | Some([]) => Some("none".to_owned()),
                Some(lanes) => Some(words::numbers(lanes)),
            },
            _ => variable
                .or_else(|| self.stored(name, now))
                .or_else(|| self.expression(name, now, detail, lane)),
        }
    }

    /// A variable in scope, or one component of it such as `v.x`.
    fn variable(&self, name: &str, now: &Now, detail: &Detail, lane: u32) -> Option<String> {
        let mut values = Vec::new();
        for cell in cells(now, detail.site) {
            let component = format!("{}{}", cell.variable, cell.path);
            if (cell.variable == name || component == name)
                && let Some(&bits) = cell.lanes.get(lane as usize)
            {
                values.push(self.radix.show(cell.scalar, bits));
            }
        }
        listed(&values)
    }

    /// The part of the step's statement that is written as `text`.
    fn expression(&self, text: &str, now: &Now, detail: &Detail, lane: u32) -> Option<String> {
        let source = &self.session.program.source;
        let mut notes = detail.notes.iter();
        let note =
            notes.find(|note| source.quote(note.span) == text && note.active.contains(&lane))?;
        let mut values = Vec::new();
        for register in &note.registers {
            let bits = detail.values[register][lane as usize];
            values.push(self.radix.show(now.kernel.ty(*register), bits));
        }
        Some(values.join(", "))
    }

    /// The values of a buffer or a shared array, or of the part of one that `name` picks.
    fn stored(&self, name: &str, now: &Now) -> Option<String> {
        const MOST_VALUES: usize = 32;
        const MOST_BYTES_SEARCHED: u32 = 1 << 16;
        let (memory, bytes) = memory_holding(name, now)?;
        let mut values = Vec::new();
        for offset in 0..memory.size.min(MOST_BYTES_SEARCHED) {
            let leaf = memory.ty.leaf(offset.into(), 1);
            let starts_here = leaf.offset == i64::from(offset);
            if !starts_here || !is_part_of(&format!("{}{}", memory.name, leaf.path), name) {
                continue;
            }
            let Some(scalar) = leaf.scalar else { continue };
            let Some(cell) = bytes.get(offset as usize..(offset + scalar.size()) as usize) else {
                continue;
            };
            if values.len() == MOST_VALUES {
                values.push("…".to_owned());
                break;
            }
            values.push(self.radix.show(scalar, scalar.read(cell)));
        }
        listed(&values)
    }
}

/// The buffer or shared array with which a name such as `tile[5].x` starts, and its bytes.
fn memory_holding<'a>(name: &str, now: &'a Now) -> Option<(&'a Memory, &'a [u8])> {
    let root = name.split(['[', '.']).next()?;
    for (index, memory) in (0..).zip(&now.program.memories) {
        if memory.space != Space::Private && memory.name == root {
            let bytes = now.bytes(MemoryId(index), 0);
            if !bytes.is_empty() {
                return Some((memory, bytes));
            }
        }
    }
    None
}

/// `pairs[1].key` is part of `pairs[1]`, and of itself, but not of `pairs[1].k`.
fn is_part_of(element: &str, whole: &str) -> bool {
    match element.strip_prefix(whole) {
        Some(rest) => rest.is_empty() || rest.starts_with(['.', '[']),
        None => false,
    }
}

fn listed(values: &[String]) -> Option<String> {
    if values.is_empty() { None } else { Some(values.join(", ")) }
}

fn show_counter(counter: &str, value: f64) -> String {
    if counter == "utilisation" { format!("{:.0}%", value * 100.0) } else { value.to_string() }
}

fn unknown(name: &str) -> FactError {
    FactError::UnknownName { name: name.to_owned() }
}

#[cfg(test)]
mod tests {
    use engine::Session;
    use expect_test::{Expect, expect};
    use serde_json::json;

    const KERNEL: &str = "__global__ void k(unsigned *out) {
        unsigned lane = threadIdx.x;
        for (unsigned round = 1; round < 3; round++)
            if (lane < round) out[lane] += 10 * round;
    }";

    fn check(query: &str, expected: Expect) {
        let experiment = json!({
            "language": "cuda",
            "source": KERNEL,
            "workgroup_size": [4],
            "args": { "out": { "u32": { "len": 4 } } },
        });
        let session = Session::open(&serde_json::from_value(experiment).unwrap(), false).unwrap();
        match super::answer(query, &session) {
            Ok(answer) => expected.assert_eq(&answer.text),
            Err(error) => expected.assert_eq(&error.to_string()),
        }
    }

    #[test]
    fn facts_about_the_whole_run() {
        check("out", expect!["30, 20, 0, 0"]);
        check("hex out[1]", expect!["0x14"]);
        check("times +=", expect!["2"]);
        check("total or out[0]", expect!["30"]);
    }

    #[test]
    fn facts_about_a_step() {
        check("active at += last", expect!["0 and 1"]);
        check("count at +=", expect!["1"]);
        check("taken at 'lane < round' 2", expect!["0 and 1"]);
        check("lane at += 2 lane 1", expect!["1"]);
        check("'10 * round' at += 2", expect!["20"]);
    }

    #[test]
    fn what_has_no_answer_is_explained() {
        check("total", expect!["Nothing called `total` is known there."]);
        check("out out", expect!["`out out` is not a fact."]);
        check(
            "lane at += 3",
            expect!["A statement with `+=` runs 2 times, so there is no number 3."],
        );
        check("lane at += 1 2", expect!["`1 2` cannot be read."]);
        check("barriers on absent", expect!["No line with `absent` runs."]);
    }
}
