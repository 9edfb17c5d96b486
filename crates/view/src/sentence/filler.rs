//! Rewrites source text with what one lane saw.
//!
//! The text is copied from left to right. Where a call or a load of the step starts, its whole span
//! is replaced; being met first, an outer one hides those inside it. Any other word is looked up
//! among the variables.

use crate::numbers::tuple;
use crate::scene::Scene;
use base::source::Span;
use check::Access;
use ir::{Reg, Space};
use trace::{Accessed, Detail};

pub(super) struct Filler<'a> {
    pub scene: &'a Scene<'a>,
    pub detail: &'a Detail,
    pub lane: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fill {
    /// `tile[i + s] * x` becomes `tile[3] * x`.
    Names,
    /// It becomes `18 * 2`.
    Values,
}

/// What stands for the source up to byte `end`.
struct Replacement {
    text: String,
    end: u32,
}

impl<'a> Filler<'a> {
    pub fn fill(&self, span: Span, fill: Fill) -> String {
        let mut filled = String::new();
        let mut rest = span;
        while let Some(replacement) = self.replace_start(rest, fill) {
            filled += &replacement.text;
            rest.start = replacement.end;
        }
        filled.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The lane's accesses of one kind, to memories that the source has a name for.
    pub fn accesses(&self, kind: Access) -> impl Iterator<Item = &'a Accessed> {
        let of_kind = self.detail.accesses.iter().filter(move |accessed| accessed.access == kind);
        of_kind.filter(|accessed| self.offset(accessed).is_some())
    }

    /// What the lane touched in an access, such as `tile[3]`.
    pub fn element(&self, accessed: &Accessed) -> Option<String> {
        let memory = self.scene.now.program.memory(accessed.memory);
        Some(memory.element(self.offset(accessed)?, accessed.bytes))
    }

    /// `None` if the lane took no part, or the memory is a front end's temporary.
    fn offset(&self, accessed: &Accessed) -> Option<u32> {
        let memory = self.scene.now.program.memory(accessed.memory);
        if memory.space == Space::Private && memory.name.is_empty() {
            return None;
        }
        Some(accessed.lanes.iter().find(|access| access.lane == self.lane)?.offset)
    }

    /// `None` once `rest` is empty.
    fn replace_start(&self, rest: Span, fill: Fill) -> Option<Replacement> {
        if self.scene.source().slice(rest).is_empty() {
            return None;
        }
        if fill == Fill::Values
            && let Some(call) = self.replace_call(rest)
        {
            return Some(call);
        }
        self.replace_load(rest, fill).or_else(|| self.replace_word(rest, fill))
    }

    fn replace_call(&self, rest: Span) -> Option<Replacement> {
        let call = self.detail.notes.iter().find(|note| {
            note.is_call && begins_with(rest, note.span) && note.active.contains(&self.lane)
        })?;
        let text = self.scene.show_registers(&call.registers, self.lane);
        Some(Replacement { text, end: call.span.end })
    }

    /// A struct is read in several loads, which together have a value but no one name.
    fn replace_load(&self, rest: Span, fill: Fill) -> Option<Replacement> {
        let loads: Vec<&Accessed> =
            self.accesses(Access::Read).filter(|load| begins_with(rest, load.span)).collect();
        let first = loads.first()?;
        let text = match fill {
            Fill::Names if loads.len() > 1 => return None,
            Fill::Names => self.element(first)?,
            Fill::Values => {
                let registers: Vec<Reg> =
                    loads.iter().flat_map(|load| &load.registers).copied().collect();
                self.scene.show_registers(&registers, self.lane)
            }
        };
        Some(Replacement { text, end: first.span.end })
    }

    /// Takes a name such as `id.x`, or else one character.
    fn replace_word(&self, rest: Span, fill: Fill) -> Option<Replacement> {
        let source = self.scene.source().slice(rest);
        let first = source.chars().next()?;
        if !is_in_word(first) {
            let end = rest.start + first.len_utf8() as u32;
            return Some(Replacement { text: first.to_string(), end });
        }

        let length = source.find(|character| !is_in_word(character)).unwrap_or(source.len());
        let (word, after) = source.split_at(length);
        let end = rest.start + length as u32;
        let is_indexed_or_called = after.starts_with(['[', '(']);
        if fill == Fill::Values
            && !is_indexed_or_called
            && let Some(text) = self.variable(word)
        {
            return Some(Replacement { text, end });
        }
        Some(Replacement { text: word.to_owned(), end })
    }

    /// The value that a variable, or a part of one, had before the step.
    fn variable(&self, name: &str) -> Option<String> {
        let mut values = vec![];
        for cell in &self.detail.before {
            if let Some(inner_path) = cell.full_name().strip_prefix(name)
                && (inner_path.is_empty() || inner_path.starts_with(['.', '[']))
            {
                values.push(self.scene.show(cell.scalar, cell.lanes[self.lane as usize]));
            }
        }
        (!values.is_empty()).then(|| tuple(values))
    }
}

fn begins_with(whole: Span, part: Span) -> bool {
    part.start == whole.start && part.end <= whole.end && !part.is_empty()
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '.'
}
