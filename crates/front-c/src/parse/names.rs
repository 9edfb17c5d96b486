//! What the parser knows of names: which are types, templates and namespaces.
//!
//! Namespaces end here. A name that is declared in one gets its prefix, as in `outer::size`, and
//! each use is given that full name. The library has none, so a namespace that the source does not
//! declare is dropped: `std::min` and `cooperative_groups::sync` are just `min` and `sync`.
//! Only a name that is not found keeps its `std::`, which shows that it is no mistake.

use super::Parser;
use super::lacking::Suspect;
use crate::ast::Name;
use crate::{Found, missing};
use rustc_hash::{FxHashMap, FxHashSet};

/// The names that a file declares outside functions.
pub struct Names {
    pub(super) scope: Scope,
    /// Of any struct, since the parser does not know the type of what stands before a `.`.
    pub(super) method_templates: FxHashSet<Name>,
}

pub(super) type Scope = FxHashMap<Name, Meaning>;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Meaning {
    Type,
    TypeTemplate,
    FunctionTemplate,
    Value,
    /// With the prefix of the names in it.
    Namespace(Name),
    /// It is read as a value. It may be a built-in, or a member that is declared further down.
    Undeclared,
}

/// A name as it is used.
pub(super) struct Path {
    /// With its namespace.
    pub name: Name,
    pub meaning: Meaning,
}

impl Meaning {
    pub fn is_type(&self) -> bool {
        matches!(self, Meaning::Type | Meaning::TypeTemplate)
    }
}

impl Parser<'_> {
    pub(super) fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(Scope::default());
        let result = read(self);
        self.scopes.pop();
        result
    }

    pub(super) fn innermost_scope(&self) -> usize {
        self.scopes.len() - 1
    }

    /// Returns the name with its namespace.
    pub(super) fn declare(&mut self, name: &Name, meaning: Meaning) -> Name {
        self.declare_in(self.innermost_scope(), name, meaning)
    }

    pub(super) fn declare_in(&mut self, scope: usize, name: &Name, meaning: Meaning) -> Name {
        let name = match scope {
            0 => Name::from(format!("{}{name}", self.prefix)),
            _ => name.clone(),
        };
        let scope = &mut self.scopes[scope];
        // One template among a function's overloads lets `<` follow its name.
        if meaning != Meaning::Value || scope.get(&name) != Some(&Meaning::FunctionTemplate) {
            scope.insert(name.clone(), meaning);
        }
        name
    }

    pub(super) fn is_method_template(&self, name: &str) -> bool {
        self.method_templates.contains(name)
            || self.library.is_some_and(|library| library.method_templates.contains(name))
    }

    /// The names of all the types that are in scope.
    pub(super) fn type_names(&self) -> impl Iterator<Item = &str> {
        let library = self.library.map(|library| &library.scope);
        let entries = library.into_iter().chain(&self.scopes).flatten();
        entries.filter(|(_, meaning)| **meaning == Meaning::Type).map(|(name, _)| &**name)
    }

    /// "::"? (namespace "::")* name
    pub(super) fn path(&mut self) -> Found<Path> {
        let start = self.position;
        let mut prefix = if self.eat("::") { Some(Name::default()) } else { None };
        let mut standard_namespace = None;
        loop {
            let word = self.word()?;
            let is_namesake = standard_namespace.is_some() && missing::is_namesake(&word);
            match self.look_up(prefix.as_deref(), &word).filter(|_| !is_namesake) {
                Some(Path { meaning: Meaning::Namespace(inner), .. }) if self.eat("::") => {
                    prefix = Some(inner);
                    continue;
                }
                Some(path) => return Ok(path),
                None => {}
            }
            if missing::is_standard_namespace(&word) && self.eat("::") {
                standard_namespace = Some(word);
            } else {
                let name = match &standard_namespace {
                    Some(namespace) => format!("{namespace}::{word}").into(),
                    None => word,
                };
                let span = self.span_from(start);
                self.lacking.suspect(Suspect { name: name.clone(), span, is_template: false });
                if !self.sees("::") || self.lacking.finding(&name, span).is_some() {
                    return Ok(Path { name, meaning: Meaning::Undeclared });
                }
                self.advance();
            }
            prefix = Some(Name::default());
        }
    }

    /// `prefix` is that of the namespace written before `word`, if one is.
    fn look_up(&self, prefix: Option<&str>, word: &str) -> Option<Path> {
        let in_library = || find(&self.library?.scope, word);
        let in_file = || find(&self.scopes[0], word);
        let in_namespace = |prefix: &str| find(&self.scopes[0], &format!("{prefix}{word}"));
        match prefix {
            Some("") => in_library().or_else(in_file),
            Some(prefix) => in_namespace(prefix).or_else(in_library),
            None => {
                let local = self.scopes[1..].iter().rev().find_map(|scope| find(scope, word));
                local
                    .or_else(|| self.visible.iter().rev().find_map(|prefix| in_namespace(prefix)))
                    .or_else(in_file)
                    .or_else(in_library)
            }
        }
    }
}

fn find(scope: &Scope, name: &str) -> Option<Path> {
    let (name, meaning) = scope.get_key_value(name)?;
    Some(Path { name: name.clone(), meaning: meaning.clone() })
}
