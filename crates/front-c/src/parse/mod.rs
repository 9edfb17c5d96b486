//! A recursive-descent parser for all four dialects.
//!
//! **Names.** C cannot be parsed without knowing which names are types: `a * b;` is a declaration
//! or a product, and in C++ `a < b` may open a template. So the parser keeps scopes of [`names`],
//! and knows nothing else about them.
//!
//! **Looking ahead.** Where the next few tokens do not decide, [`Parser::look`] tries one reading
//! and then goes back. Nested tries can take exponential time, so all work counts towards a limit.
//!
//! **Errors.** After one, the parser skips to the next statement or declaration, so that several
//! are reported at once. Host code may use any of C++, and is often not run at all. An error in it
//! is therefore kept with its function, or as a [`Declaration::Unread`], for whoever needs that.
//! [`lacking`] tells valid C++ that cannot be read here from a mistake.

mod allocation;
mod condition;
mod cursor;
mod declaration;
mod expression;
mod external;
mod function;
mod lacking;
mod literal;
mod loops;
mod names;
mod primary;
mod specifier;
mod statement;
mod structure;
#[cfg(test)]
mod tests;
mod type_name;

pub use condition::condition;
pub use names::Names;

use crate::ast::{Argument, Declaration, Name};
use crate::missing::Imports;
use crate::token::{Kind, Token};
use crate::{Found, types};
use base::finding::{self, Finding};
use base::language::Language;
use base::source::Span;
use lacking::Lacking;
use names::{Meaning, Scope};
use rustc_hash::FxHashSet;

pub struct Parsed {
    pub declarations: Vec<Declaration>,
    pub names: Names,
    pub imports: Imports,
    pub errors: Vec<Finding>,
}

struct Parser<'a> {
    /// The last is an [`End`](Kind::End).
    tokens: Vec<Token>,
    /// The index of the next token.
    position: usize,
    language: Language,
    /// `None` while the library itself is read.
    library: Option<&'a Names>,
    /// Its `main` is to be run, so a mistake in its host code counts wherever it is.
    is_program: bool,
    errors: Vec<Finding>,
    lacking: Lacking,

    /// The file's comes first.
    scopes: Vec<Scope>,
    method_templates: FxHashSet<Name>,
    /// That of the namespace being read, such as `outer::inner::`.
    prefix: String,
    /// The prefixes of the namespaces whose names are visible. The last is searched first.
    visible: Vec<String>,

    depth: usize,
    /// Constructs begun, counting again those that were tried another way first.
    effort: usize,
    /// Inside a template's arguments, where `>` closes them.
    is_in_angles: bool,
}

/// Parses a learner's source.
pub fn source(tokens: Vec<Token>, library: &Names, imports: Imports, is_program: bool) -> Parsed {
    let mut parser = Parser::new(tokens, imports.language, Some(library));
    parser.is_program = is_program;
    parser.lacking.imports = imports;
    parser.file(vec![])
}

/// Parses a dialect's library, which is C++ in every dialect.
pub fn library(tokens: Vec<Token>, language: Language) -> Parsed {
    let mut parser = Parser::new(tokens, language, None);
    let mut declarations = vec![];
    for (name, ty) in types::predeclared(language) {
        declarations.push(Declaration::alias(parser.declare(&name.into(), Meaning::Type), ty));
    }
    parser.file(declarations)
}

/// Parses the arguments after a kernel's name in an experiment's `entry`. `own` are the source's.
pub fn template_arguments(
    tokens: Vec<Token>,
    language: Language,
    library: &Names,
    own: &Names,
) -> Found<Vec<Argument>> {
    let mut parser = Parser::new(tokens, language, Some(library));
    parser.scopes = vec![own.scope.clone()];
    parser.method_templates.clone_from(&own.method_templates);
    Ok(parser.template_arguments()?.unwrap_or_default())
}

impl<'a> Parser<'a> {
    fn new(tokens: Vec<Token>, language: Language, library: Option<&'a Names>) -> Self {
        Parser {
            tokens: prepared(tokens),
            position: 0,
            language,
            library,
            is_program: false,
            errors: vec![],
            lacking: Lacking::new(language),
            scopes: vec![Scope::default()],
            method_templates: FxHashSet::default(),
            prefix: String::new(),
            visible: vec![],
            depth: 0,
            effort: 0,
            is_in_angles: false,
        }
    }

    /// external*
    fn file(mut self, mut declarations: Vec<Declaration>) -> Parsed {
        while !self.is_at_end() {
            self.external(&mut declarations);
        }
        let scope = self.scopes.swap_remove(0);
        let names = Names { scope, method_templates: self.method_templates };
        Parsed { declarations, names, imports: self.lacking.imports, errors: self.errors }
    }

    fn is_in_library(&self) -> bool {
        self.library.is_none()
    }

    fn is_cpp(&self) -> bool {
        self.is_in_library() || self.language.is_cpp()
    }

    fn has_host_code(&self) -> bool {
        self.language.is_cpp() && !self.is_in_library()
    }

    /// Whether an error in host code counts even if that code is never run.
    fn is_mistake(&self, error: &Finding) -> bool {
        self.is_program && error.kind == finding::Kind::CompileError
    }

    fn is_ispc(&self) -> bool {
        self.language == Language::Ispc
    }
}

/// Adds the end, and splits each `>>`, which may close two templates.
fn prepared(tokens: Vec<Token>) -> Vec<Token> {
    let last_span = tokens.last().map_or(Span::default(), |last| last.span);
    let mut prepared = Vec::with_capacity(tokens.len() + 1);
    for token in tokens {
        if token.is(">>") {
            let half = Token { text: ">".into(), ..token };
            prepared.push(half.clone());
            prepared.push(Token { follows_space: false, ..half });
        } else {
            prepared.push(token);
        }
    }
    prepared.push(Token::new(Kind::End, "", last_span));
    prepared
}
