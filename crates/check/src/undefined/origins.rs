//! What to report for each read that has given an undefined value, should that value be used.

use super::{Tag, UNWRITTEN};
use crate::findings::{Happened, subject};
use base::finding::{Finding, Kind};
use base::source::Span;
use ir::{MemoryId, Space};
use rustc_hash::FxHashMap;
use step::Now;

#[derive(Default)]
pub(super) struct Origins {
    /// By tag, from 1.
    findings: Vec<Finding>,
    tags: FxHashMap<Span, Tag>,
}

/// A lane, at the code that it is running.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub now: &'a Now<'a>,
    pub span: Span,
    pub lane: usize,
}

impl Origins {
    pub fn finding(&self, tag: Tag) -> Option<&Finding> {
        self.findings.get(usize::from(tag).checked_sub(1)?)
    }

    fn tag(&mut self, span: Span, describe: impl FnOnce() -> Finding) -> Tag {
        *self.tags.entry(span).or_insert_with(|| {
            self.findings.push(describe());
            self.findings.len().min(usize::from(UNWRITTEN) - 1) as Tag
        })
    }

    pub fn unwritten(
        &mut self,
        Reader { now, span, lane }: Reader,
        memory: MemoryId,
        element: impl FnOnce() -> String,
    ) -> Tag {
        self.tag(span, || {
            let declared = now.program.memory(memory);
            let element = element();
            let message = format!(
                "{} uses `{element}`, which nothing has written since it was declared on line {}.",
                subject(now, lane),
                now.program.source.line_name(declared.span),
            );
            let help = if declared.space == Space::Workgroup {
                "This language does not zero shared memory. Have a lane write every element, a \
                 neutral value if need be, before the barrier."
            } else {
                "This language does not zero variables. Give it a value where it is declared."
            };
            Finding::new(Kind::UninitializedRead, message)
                .help(help)
                .label(span, "read here")
                .label(declared.span, "declared here")
                .at(now, vec![lane as u32], Some(element))
        })
    }

    pub fn absent_lane(&mut self, Reader { now, span, lane }: Reader, source: usize) -> Tag {
        self.tag(span, || {
            let message = format!(
                "{} shuffles a value from lane {source}, which takes no part, and that value is \
                 used.",
                subject(now, lane),
            );
            let help = "Let every lane take part, with a neutral value where it has no data, or \
                        ignore what comes from absent lanes.";
            let finding = Finding::new(Kind::UndefinedOperation, message).help(help);
            finding.label(span, "").at(now, vec![lane as u32], None)
        })
    }
}
