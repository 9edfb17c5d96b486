//! Telling valid C++ that the parser cannot read from a mistake.
//!
//! `std::vector<float> v(n);` fails at its `>`, only because nothing has said that `vector` is a
//! template. So the first name in a statement that Lanelab is known to lack becomes the suspect,
//! and if the statement then fails, that is reported in place of the syntax error. If it does not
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
    suspect: Option<Box<Finding>>,
}

impl Lacking {
    pub fn new(language: Language) -> Lacking {
        Lacking { imports: Imports::new(language), unread: FxHashMap::default(), suspect: None }
    }

    pub fn pass_over(&mut self, name: &Name, error: &Rc<Finding>) {
        if error.kind == Kind::Unsupported {
            self.unread.insert(name.clone(), Rc::clone(error));
        }
    }

    pub fn suspect(&mut self, finding: Box<Finding>) {
        if finding.kind == Kind::Unsupported {
            self.suspect.get_or_insert(finding);
        }
    }

    /// Takes note of a name that nothing declares. Returns whether it is known to be lacking.
    pub fn meet(&mut self, name: &str, span: Span) -> bool {
        let finding = match self.unread.get(name) {
            Some(error) => Some(Finding::clone(error).into()),
            None => self.imports.lacking(Undeclared { name, role: Role::Value, span }),
        };
        let Some(finding) = finding else { return false };
        self.suspect(finding);
        true
    }
}

impl Parser<'_> {
    /// Reads a statement or a declaration, and blames any failure on the suspect if there is one.
    pub(super) fn blaming<T>(&mut self, read: impl FnOnce(&mut Self) -> Found<T>) -> Found<T> {
        let outer = self.lacking.suspect.take();
        let result = read(self);
        match (result, std::mem::replace(&mut self.lacking.suspect, outer)) {
            (Err(_), Some(suspect)) => Err(suspect),
            (result, _) => result,
        }
    }
}
