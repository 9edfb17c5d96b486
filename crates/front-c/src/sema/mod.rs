//! Semantic analysis: from the syntax to the [typed tree](crate::tree).
//!
//! It resolves names, instantiates templates, chooses overloads and writes out conversions, each in
//! its dialect's way. It knows nothing of launches, memories or the IR's instructions.
//!
//! Work is done on demand. Asking for a function makes one instance of it for each set of template
//! and parameter types, and checks all that this calls. An error is kept with the function that it
//! is in, and the next statement is tried; so what is wrong or unsupported matters only to whoever
//! reaches it. The library's code has no spans, and an error in it is its caller's.

mod braces;
mod call;
mod construct;
mod convert;
mod declare;
mod entry;
mod expression;
mod function;
mod global;
mod intrinsic;
mod lambda;
mod operator;
mod overload;
mod resolve;
mod scope;
mod statement;
mod structure;
mod template;
#[cfg(test)]
mod tests;
mod vector;

pub use entry::EntryError;

use crate::Syntax;
use crate::ast::{self, Declaration, Name, Qualifiers};
use crate::constant::Evaluator;
use crate::layout::Types;
use crate::tree::{Bytes, Expr, FunctionId, Module};
use crate::types::Type;
use base::finding::Finding;
use base::language::Language;
use base::limits;
use base::source::Span;
use function::{Body, InstanceKey, Pending};
use rustc_hash::FxHashMap;
use scope::{Env, Symbol};
use std::collections::VecDeque;
use std::rc::Rc;

pub const NOT_CONSTANT: &str = "This must be a constant, known when the kernel is compiled.";

#[derive(Clone, Debug)]
pub enum Problem {
    New(Box<Finding>),
    /// It follows from an error that has been reported.
    Reported,
}

impl From<Box<Finding>> for Problem {
    fn from(finding: Box<Finding>) -> Problem {
        Problem::New(finding)
    }
}

impl From<Finding> for Problem {
    fn from(finding: Finding) -> Problem {
        Problem::New(finding.into())
    }
}

type Checked<T> = Result<T, Problem>;

pub struct Analyser {
    pub module: Module,
    /// The functions that give global variables their values, in the order in which they run.
    pub initialisers: Vec<FunctionId>,
    syntax: Rc<Syntax>,
    language: Language,
    /// What each struct of the module was made from.
    classes: Vec<structure::Class>,
    instances: FxHashMap<InstanceKey, FunctionId>,
    /// Functions whose bodies are still to be checked.
    pending: VecDeque<Pending>,
    globals: FxHashMap<Name, Symbol>,

    // Where the analysis is now.
    body: Body,
    env: Env,
    /// That of the innermost code of the learner's.
    span: Span,
    is_in_library: bool,
    depth: usize,
}

impl Analyser {
    pub fn new(syntax: Rc<Syntax>) -> Analyser {
        let language = syntax.language;
        Analyser {
            module: Module {
                types: Types { language, structs: vec![] },
                functions: vec![],
                globals: vec![],
            },
            initialisers: vec![],
            syntax,
            language,
            classes: vec![],
            instances: FxHashMap::default(),
            pending: VecDeque::new(),
            globals: FxHashMap::default(),
            body: Body::default(),
            env: Env::default(),
            span: Span::default(),
            is_in_library: false,
            depth: 0,
        }
    }

    fn is(&self, language: Language) -> bool {
        self.language == language
    }

    fn types(&self) -> &Types {
        &self.module.types
    }

    fn name_of(&self, ty: &Type) -> String {
        self.types().name_of(ty)
    }

    /// Where ISPC's source does not say, what a pointer points to is uniform.
    fn uniform(&self) -> Qualifiers {
        Qualifiers { varying: self.is(Language::Ispc).then_some(false), ..Qualifiers::default() }
    }

    fn error<T>(&self, message: impl Into<String>) -> Checked<T> {
        Err(Finding::error(self.span, message).into())
    }

    fn error_with<T>(&self, message: impl Into<String>, help: impl Into<String>) -> Checked<T> {
        Err(Finding::error(self.span, message).help(help).into())
    }

    fn unsupported<T>(&self, what: impl std::fmt::Display) -> Checked<T> {
        Err(Finding::unsupported(self.span, what).into())
    }

    /// Checks the code at `span`. The library's has none, so it counts as its caller's.
    fn at<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let outer = self.span;
        if !span.is_empty() {
            self.span = span;
        }
        self.depth += 1;
        let result = if self.depth > limits::INLINED_NESTING {
            Err(crate::too_deep(self.span).into())
        } else {
            check(self)
        };
        self.depth -= 1;
        self.span = outer;
        result
    }

    fn within<T>(&mut self, env: Env, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.env, env);
        let result = check(self);
        self.env = outer;
        result
    }

    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.within(self.env.clone(), check)
    }

    /// Checks code as the library's, or as the learner's.
    fn as_library<T>(&mut self, is_library: bool, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_in_library, is_library);
        let result = check(self);
        self.is_in_library = outer;
        result
    }

    /// The learner's declarations of `name`, then the library's.
    fn declarations(&self, name: &str) -> Vec<Declaration> {
        let own = self.syntax.globals.by_name.get(name).filter(|_| !self.is_in_library);
        let library = self.syntax.library.globals.by_name.get(name);
        own.into_iter().chain(library).flatten().cloned().collect()
    }

    fn functions_named(&self, name: &str) -> Vec<Rc<ast::Function>> {
        self.declarations(name).iter().filter_map(Declaration::function).cloned().collect()
    }

    fn evaluate(&self, expr: &Expr) -> Option<Bytes> {
        Evaluator::new(&self.module, &self.body.locals).constant(expr)
    }

    /// `None` if it is a whole number, but not a constant.
    fn integer_if_constant(&mut self, written: &ast::Expr) -> Checked<Option<i64>> {
        let expr = self.expression(written)?;
        let Some(bytes) = self.evaluate(&expr) else { return Ok(None) };
        match expr.ty.scalar() {
            Some(scalar) if !scalar.is_float() => {
                Ok(Some(scalar.widened().signed(scalar.read(&bytes))))
            }
            _ => self.at(written.span, |this| {
                let ty = this.name_of(&expr.ty);
                this.error(format!("This must be a whole number, but it is `{ty}`."))
            }),
        }
    }

    fn constant_integer(&mut self, written: &ast::Expr) -> Checked<i64> {
        match self.integer_if_constant(written)? {
            Some(value) => Ok(value),
            None => self.at(written.span, |this| this.error(NOT_CONSTANT)),
        }
    }

    /// The library's conditions are decided as soon as they can be, as `if constexpr` would, so
    /// that one function can serve types that only one of its branches fits.
    fn decided_in_library(&self, truth: &Expr) -> Option<bool> {
        let bytes = self.is_in_library.then(|| self.evaluate(truth))??;
        Some(bytes[0] != 0)
    }
}
