//! Telling valid C++ that the parser cannot read from a mistake.
//!
//! `std::vector<float> v(n);` fails at its `>`, only because nothing has said that `vector` is a
//! template. So each undeclared name in a statement is a suspect. If the statement fails, the first
//! of them that Lanelab is known to lack is reported in place of the syntax error. If it does not
//! fail, analysis meets the same name, and reports it where the code is reached.

use super::Parser;
use crate::Found;
use crate::ast::Name;
use crate::missing::{Imports, Role, Undeclared};
use base::finding::{Finding, Kind};
use base::language::Language;
use base::source::Span;
use rustc_hash::FxHashMap;
use std::rc::Rc;

pub(super) struct Lacking {
    pub imports: Imports,
    /// The names whose own declarations use something that is lacking.
    unread: FxHashMap<Name, Rc<Finding>>,
    /// Those of the statements being read, in order.
    suspects: Vec<Suspect>,
}

pub(super) struct Suspect {
    pub name: Name,
    pub span: Span,
    /// A template's arguments follow it, so it cannot be a variable.
    pub is_template: bool,
}

impl Lacking {
    pub fn new(language: Language) -> Lacking {
        Lacking { imports: Imports::new(language), unread: FxHashMap::default(), suspects: vec![] }
    }

    pub fn pass_over(&mut self, name: &Name, error: &Rc<Finding>) {
        if error.kind == Kind::Unsupported {
            self.unread.insert(name.clone(), Rc::clone(error));
        }
    }

    pub fn suspect(&mut self, suspect: Suspect) {
        self.suspects.push(suspect);
    }

    /// The finding for an undeclared name, if it is known to be lacking.
    pub fn finding(&self, name: &str, span: Span) -> Option<Box<Finding>> {
        match self.unread.get(name) {
            Some(error) => Some(Finding::clone(error).into()),
            None => self.imports.lacking(Undeclared { name, role: Role::Value, span }),
        }
    }
}

impl Parser<'_> {
    /// Reads a statement or a declaration, and blames any failure on a suspect if it can.
    pub(super) fn blaming<T>(&mut self, read: impl FnOnce(&mut Self) -> Found<T>) -> Found<T> {
        let outer = self.lacking.suspects.len();
        let result = read(self).map_err(|error| {
            let mut suspects = self.lacking.suspects[outer..].iter();
            suspects.find_map(|suspect| self.case_against(suspect)).unwrap_or(error)
        });
        self.lacking.suspects.truncate(outer);
        result
    }

    fn case_against(&self, suspect: &Suspect) -> Option<Box<Finding>> {
        if !suspect.is_template {
            return self.lacking.finding(&suspect.name, suspect.span);
        }
        let finding = self.not_a_type(&suspect.name, suspect.span);
        (finding.kind == Kind::Unsupported).then_some(finding)
    }
}
