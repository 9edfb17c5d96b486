//! Among which lanes something may differ, and why.

use base::source::Span;
use std::rc::Rc;

/// More than anyone would read, and a longer chain would be dropped recursively.
const MOST_REASONS: usize = 32;

/// From the least varying to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spread {
    /// The same in the whole workgroup.
    #[default]
    None,
    /// The same within each subgroup.
    Subgroups,
    Lanes,
}

#[derive(Clone, Default)]
pub struct Taint {
    pub spread: Spread,
    latest_reason: Option<Rc<Reason>>,
}

pub struct Reason {
    pub span: Span,
    pub text: String,
    earlier: Option<Rc<Reason>>,
}

impl Taint {
    /// A source of variation.
    pub fn new(spread: Spread, span: Span, text: String) -> Taint {
        Taint { spread, latest_reason: None }.because(span, || text)
    }

    /// Adds a link to the chain of reasons, if there is anything to explain and a place to show.
    pub fn because(self, span: Span, text: impl FnOnce() -> String) -> Taint {
        let is_full = self.reasons().count() == MOST_REASONS;
        if self.spread == Spread::None || span.is_empty() || is_full {
            return self;
        }
        let reason = Reason { span, text: text(), earlier: self.latest_reason };
        Taint { spread: self.spread, latest_reason: Some(Rc::new(reason)) }
    }

    /// The latest first.
    pub fn reasons(&self) -> impl Iterator<Item = &Reason> {
        std::iter::successors(self.latest_reason.as_deref(), |reason| reason.earlier.as_deref())
    }

    /// The more varying of the two. One chain of reasons is enough, so a tie keeps this one's.
    pub fn join(&self, other: &Taint) -> Taint {
        if other.spread > self.spread { other.clone() } else { self.clone() }
    }
}
