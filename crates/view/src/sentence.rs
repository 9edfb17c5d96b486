//! One sentence for the step: who runs, why the others wait, and one lane's arithmetic with its real values.

use super::{Scene, tuple};
use base::source::Span;
use base::words;
use check::Access;
use ir::{SiteKind, Space};
use protocol::markup::{clipped, prose};
use trace::{Accessed, Detail, Wait};

pub(super) fn describe(scene: &Scene) -> String {
    let Some(detail) = scene.detail else {
        let steps = words::count(scene.session.trace.last_step(), "step");
        return format!(
            "<strong>Start.</strong> Nothing has run yet. The run has {steps}: press Step, or the right arrow key."
        );
    };
    let (now, site) = (&scene.now, scene.now.kernel.site(detail.site));
    let mut place = format!("Line {}", now.program.source.line(site.span));
    place.extend(site.calls.last().map(|name| format!(" in `{name}`")));
    place.extend((now.group.grid != [1; 3]).then(|| format!(", workgroup {}", now.group.index)));
    place.extend(
        now.group
            .launch
            .filter(|_| scene.session.experiment.launches.len() > 1)
            .map(|launch| format!(", launch {}", launch + 1)),
    );
    let lane = if detail.active.contains(&scene.lane) { scene.lane } else { detail.active[0] };
    let who = if is_host(scene) { "There".into() } else { format!("Lane {lane}") };
    let work = match &site.expansion {
        Some(expansion) => format!(" From the macro: `{}`", clipped(expansion, 110)),
        None => {
            arithmetic(scene, detail, lane).map(|work| format!(" {who}{work}")).unwrap_or_default()
        }
    };
    format!("<strong>{}.</strong> {}", prose(&place), prose(&(who_runs(scene, detail) + &work)))
}

fn is_host(scene: &Scene) -> bool {
    scene.now.group.launch.is_none() && !scene.now.kernel.lock_step
}

fn who_runs(scene: &Scene, detail: &Detail) -> String {
    let (source, all) = (&scene.now.program.source, scene.now.kernel.lanes() as usize);
    let agree =
        |count: usize, one: &'static str, many: &'static str| if count == 1 { one } else { many };
    let who = if is_host(scene) {
        "The host".into()
    } else if detail.active.len() == all && all > 1 {
        format!("All {all} lanes")
    } else {
        words::capitalised(&words::lanes(&detail.active))
    };
    let count = detail.active.len();
    let mut sentence = match &detail.decision {
        _ if detail.has_barrier
            && detail.waits.iter().all(|(wait, _)| *wait == Wait::AtBarrier) =>
        {
            return format!(
                "{who} {} the barrier. Every lane is here, so all go on, and see what was written before it.",
                agree(count, "reaches", "reach")
            );
        }
        _ if detail.has_barrier => {
            format!("{who} {} at the barrier", agree(count, "stops", "stop"))
        }
        Some(taken) => {
            let site = scene.now.kernel.site(detail.site);
            let condition = clipped(
                &site.expansion.as_deref().map_or(source.quote(site.span), str::to_owned),
                48,
            );
            let outcome = match taken.len() {
                0 => "false".to_owned(),
                some if some == count => "true".to_owned(),
                _ => format!("true for {}", words::lanes(taken)),
            };
            format!("{who} {} `{condition}`: {outcome}", agree(count, "tests", "test"))
        }
        None => format!("{who} {}", agree(count, "runs", "run")),
    };
    for (wait, lanes) in detail.waits.iter().take(3) {
        let (count, waits) = (lanes.len(), agree(lanes.len(), "waits", "wait"));
        sentence += &match wait {
            Wait::Because(condition, truth) => {
                format!(
                    "; {count} {waits}, as `{}` is {truth}",
                    clipped(&source.quote(*condition), 48)
                )
            }
            Wait::AtBarrier => format!("; {count} {waits} at a barrier"),
            Wait::Done => format!("; {count} {} finished", agree(count, "has", "have")),
            Wait::Turn => format!("; {count} {waits} for {} turn", agree(count, "its", "their")),
        };
    }
    sentence + "."
}

/// Such as ": `tile[1] = tile[1] + tile[3] = 20 + 18 = 38`".
fn arithmetic(scene: &Scene, detail: &Detail, lane: u32) -> Option<String> {
    let (site, source) = (scene.now.kernel.site(detail.site), &scene.now.program.source);
    let (statement, filler) = (source.slice(site.span), Filler { scene, detail, lane });
    let assignment = assignment(statement).filter(|_| site.kind != SiteKind::Condition);
    let written = detail
        .accesses
        .iter()
        .filter(|it| it.access == Access::Write && filler.element(it).is_some());
    let atomic = detail
        .accesses
        .iter()
        .find(|it| it.access == Access::Atomic && filler.element(it).is_some());
    let chain = |mut links: Vec<String>| {
        links.dedup();
        Some(format!(": `{}`", clipped(&links.join(" = "), 150)))
    };
    if let Some(atomic) = atomic {
        return Some(format!(
            " updates `{}`, which held {}.",
            filler.element(atomic)?,
            scene.show_all(&atomic.registers, lane)
        ));
    }
    let Some((target, operator, value)) = assignment else {
        let filled = filler.fill(site.span, true);
        let is_informative = filled != source.quote(site.span) && !detail.has_barrier;
        let truth = detail
            .decision
            .as_ref()
            .map(|taken| format!(" is {}.", taken.contains(&lane)))
            .unwrap_or_default();
        return is_informative.then(|| format!(": `{}`{truth}", clipped(&filled, 120)));
    };
    let within = |range: std::ops::Range<usize>| {
        Span::new(site.span.start as usize + range.start, site.span.start as usize + range.end)
    };
    let (target, value) = (within(target), within(value));
    let stored: Vec<_> = written.clone().flat_map(|it| it.registers.clone()).collect();
    let named = detail.assigned.iter().map(|(variable, _)| *variable).filter(|&reg| {
        scene
            .now
            .kernel
            .scope(detail.site)
            .any(|it| it.registers.iter().flatten().any(|(_, own)| *own == reg))
    });
    let results = if stored.is_empty() { named.collect() } else { stored };
    let declared = source.slice(target).split(':').next()?.split_whitespace().last()?.to_owned();
    let name =
        written.clone().next().filter(|_| written.count() == 1).and_then(|it| filler.element(it));
    let name = name.unwrap_or(if source.slice(target).contains('[') {
        source.quote(target)
    } else {
        declared
    });
    let [names, values] = [false, true].map(|as_values| {
        let right = if value.is_empty() { "1".into() } else { filler.fill(value, as_values) };
        let left = if as_values { filler.fill(target, true) } else { name.clone() };
        let right = if !operator.is_empty() && right.contains(' ') && !right.ends_with(')') {
            format!("({right})")
        } else {
            right
        };
        if operator.is_empty() { right } else { format!("{left} {operator} {right}") }
    });
    let result = (!results.is_empty()).then(|| scene.show_all(&results, lane));
    let is_literal = names == values && !names.contains([' ', '(']);
    chain(
        [Some(name), (!is_literal).then_some(names), (!is_literal).then_some(values), result]
            .into_iter()
            .flatten()
            .collect(),
    )
    .filter(|chain| chain.contains('='))
}

/// The target, the operator before `=` if any, and the value. `i++` has an empty value.
fn assignment(statement: &str) -> Option<(std::ops::Range<usize>, &str, std::ops::Range<usize>)> {
    if let Some(operator) = ["++", "--"]
        .into_iter()
        .find(|operator| statement.ends_with(operator) && !statement.contains('='))
    {
        return Some((0..statement.len() - 2, &operator[..1], 0..0));
    }
    let (bytes, mut depth) = (statement.as_bytes(), 0);
    let equals = (0..bytes.len()).find(|&at| {
        depth += i32::from(b"([".contains(&bytes[at])) - i32::from(b")]".contains(&bytes[at]));
        let before = &statement.as_bytes()[..at];
        let compares = bytes.get(at + 1) == Some(&b'=')
            || (before.last().is_some_and(|last| b"=!<>".contains(last))
                && !before.ends_with(b"<<")
                && !before.ends_with(b">>"));
        depth == 0 && bytes[at] == b'=' && !compares
    })?;
    let target = statement[..equals].trim_end_matches(|c| "+-*/%&|^<>".contains(c));
    Some((
        0..target.trim_end().len(),
        &statement[target.len()..equals],
        equals + 1..statement.len(),
    ))
}

/// Rewrites source text with what one lane saw.
struct Filler<'a> {
    scene: &'a Scene<'a>,
    detail: &'a Detail,
    lane: u32,
}

impl Filler<'_> {
    fn element(&self, access: &Accessed) -> Option<String> {
        let (_, offset, _) = access.lanes.iter().find(|(lane, ..)| *lane == self.lane)?;
        let memory = self.scene.now.program.memory(access.memory);
        (memory.space != Space::Private || !memory.name.is_empty())
            .then(|| memory.element(*offset, access.bytes))
    }

    /// With array elements named, or with elements, calls and variables `as_values`.
    fn fill(&self, span: Span, as_values: bool) -> String {
        let (scene, source) = (self.scene, &self.scene.now.program.source);
        let (mut filled, mut at) = (String::new(), span.start);
        while let Some(first) = source.slice(Span { start: at, ..span }).chars().next() {
            let starts_here = |own: Span| own.start == at && own.end <= span.end && !own.is_empty();
            let reads: Vec<&Accessed> = self
                .detail
                .accesses
                .iter()
                .filter(|it| {
                    it.access == Access::Read && starts_here(it.span) && self.element(it).is_some()
                })
                .collect();
            let call = self.detail.notes.iter().find(|it| {
                it.is_call && as_values && starts_here(it.span) && it.active.contains(&self.lane)
            });
            let rest = source.slice(Span { start: at, ..span });
            let word = &rest[..rest
                .find(|c: char| !c.is_alphanumeric() && c != '_' && c != '.')
                .unwrap_or(rest.len())];
            let (text, end) = match (&reads[..], call) {
                (_, Some(call)) => (scene.show_all(&call.registers, self.lane), call.span.end),
                ([read, ..], _) if as_values => (
                    scene.show_all(
                        &reads.iter().flat_map(|it| it.registers.clone()).collect::<Vec<_>>(),
                        self.lane,
                    ),
                    read.span.end,
                ),
                ([read], _) => (self.element(read).unwrap_or_default(), read.span.end),
                _ if word.is_empty() => (first.into(), at + first.len_utf8() as u32),
                _ => (
                    self.variable(word)
                        .filter(|_| as_values && !rest[word.len()..].starts_with(['[', '(']))
                        .unwrap_or(word.into()),
                    at + word.len() as u32,
                ),
            };
            (filled, at) = (filled + &text, end);
        }
        filled.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The value that a name such as `id.x` had before the step.
    fn variable(&self, name: &str) -> Option<String> {
        let is_named = |cell: &&trace::Cell| {
            format!("{}{}", cell.variable, cell.path)
                .strip_prefix(name)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        let values: Vec<String> = self
            .detail
            .before
            .iter()
            .filter(is_named)
            .map(|cell| self.scene.show(cell.scalar, cell.lanes[self.lane as usize]))
            .collect();
        (!values.is_empty()).then(|| tuple(values))
    }
}
