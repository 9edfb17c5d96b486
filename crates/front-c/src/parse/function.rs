//! Functions from their parameters on, and lambdas.

use super::Parser;
use super::names::Meaning;
use crate::Found;
use crate::ast::{
    self, Argument, Capture, CaptureMode, ExprKind, Function, Generic, Lambda, MemberInitialiser,
    Name, Qualifiers, Specifiers, Statement, TypeName, Variable,
};
use crate::token::Kind;
use base::finding::Finding;
use base::language::Language;
use base::source::Span;
use indexmap::IndexSet;
use std::rc::Rc;

/// A function, up to its parameters.
pub(super) struct Head {
    pub name: Name,
    pub span: Span,
    pub result: TypeName,
    pub specifiers: Specifiers,
    pub specialises: Option<Vec<Argument>>,
}

impl Head {
    pub fn new(name: &str, span: Span, result: TypeName, specifiers: Specifiers) -> Head {
        Head { name: name.into(), span, result, specifiers, specialises: None }
    }
}

impl Parser<'_> {
    /// parameters? qualifiers ("->" type)? (":" initialisers)? body
    pub(super) fn function(
        &mut self,
        mut head: Head,
        generics: &Rc<Vec<Generic>>,
    ) -> Found<Rc<Function>> {
        self.scoped(|parser| {
            let parameters = parser.parameters()?;
            let mut qualifiers = Qualifiers::default();
            while parser.qualifiers(&mut qualifiers) || parser.specifier(&mut head.specifiers)? {}
            parser.skip_exception_specification();
            let result = parser.after("->", Self::type_name)?.unwrap_or(head.result);
            let initialisers = parser.member_initialisers()?;

            let body_start = parser.position;
            let known_errors = parser.errors.len();
            let body = parser.body(*head.name == *ast::CONSTRUCTOR && parameters.is_empty())?;
            let errors = parser.errors_to_keep(&head.specifiers, known_errors);
            Ok(Rc::new(Function {
                name: head.name,
                span: head.span,
                specifiers: head.specifiers,
                generics: Rc::clone(generics),
                specialises: head.specialises,
                parameters,
                result,
                is_const: qualifiers.is_const,
                initialisers,
                body,
                errors,
                mentions: parser.words_from(body_start),
                is_library: parser.is_in_library(),
            }))
        })
    }

    /// `throw()`, or the brackets of `noexcept(true)`. Nothing here can throw.
    fn skip_exception_specification(&mut self) {
        if (self.eat("throw") || self.previous().is("noexcept")) && self.sees("(") {
            self.skip();
        }
    }

    /// A lambda may leave out its brackets.
    fn parameters(&mut self) -> Found<Vec<Variable>> {
        if !self.eat("(") {
            return Ok(vec![]);
        }
        let mut parameters = self.list(")", Self::parameter)?;
        // As in `int main(void)`.
        parameters.retain(|parameter| !matches!(parameter.ty, TypeName::Void));
        Ok(parameters)
    }

    /// specifiers declarator ("=" assignment)?
    fn parameter(&mut self) -> Found<Variable> {
        if self.sees("...") {
            return self.unsupported("functions with a variable number of arguments");
        }
        let variable = self.single_variable()?;
        // As in `int compare(int, int)`.
        if self.sees_parameter_types_before(&[",", ")"]) {
            return self.unsupported("function pointers");
        }
        self.declare(&variable.name, Meaning::Value);
        let default = self.after("=", Self::assignment)?;
        Ok(Variable { value: default.map(Rc::new), ..variable })
    }

    /// (":" name ("(" arguments ")" | braces) ("," …)*)?
    fn member_initialisers(&mut self) -> Found<Vec<MemberInitialiser>> {
        let mut initialisers = vec![];
        let mut separator = ":";
        while self.eat(separator) {
            let name = self.word()?;
            let arguments =
                if self.sees("(") { self.arguments()? } else { vec![self.assignment()?] };
            initialisers.push(MemberInitialiser { name, arguments });
            separator = ",";
        }
        Ok(initialisers)
    }

    /// block | ";" | "=" ("default" | "delete") ";"
    fn body(&mut self, is_default_constructor: bool) -> Found<Option<Vec<Statement>>> {
        if self.eat(";") {
            return Ok(None);
        }
        if !self.eat("=") {
            return self.block().map(Some);
        }
        let is_defaulted = self.take().is("default");
        self.expect(";")?;
        // The other functions that can be defaulted do what happens without them.
        Ok(if is_defaulted && is_default_constructor { Some(vec![]) } else { None })
    }

    /// Takes away the errors after the `known` ones, if they count only where the function is run.
    fn errors_to_keep(&mut self, specifiers: &Specifiers, known: usize) -> Vec<Finding> {
        if specifiers.is_device || specifiers.is_kernel || !self.has_host_code() {
            return vec![];
        }
        let mut errors = self.errors.split_off(known);
        // What follows something unsupported is likely to be its consequence.
        let mistakes = errors.iter().take_while(|error| self.is_mistake(error)).count();
        self.errors.extend(errors.drain(..mistakes));
        errors
    }

    /// Each word from the token at `start` on, once.
    fn words_from(&self, start: usize) -> Vec<Name> {
        let tokens = self.tokens[start..self.position].iter();
        let words: IndexSet<&Name> =
            tokens.filter(|token| token.kind == Kind::Word).map(|token| &token.text).collect();
        words.into_iter().cloned().collect()
    }

    /// "[" captures "]" specifier* function
    pub(super) fn lambda(&mut self) -> Found<ExprKind> {
        let start = self.position;
        self.expect("[")?;
        let mut default_mode = None;
        let mut captures = vec![];
        self.list("]", |parser| {
            let is_by_reference = parser.eat("&");
            let mode =
                if is_by_reference { CaptureMode::ByReference } else { CaptureMode::ByValue };
            if parser.eat("=") || parser.sees_any(&[",", "]"]) {
                default_mode = Some(mode);
            } else {
                // As in `[*this]`.
                parser.eat("*");
                let name = parser.word()?;
                captures.push(Capture { name, mode, value: parser.after("=", Self::assignment)? });
            }
            Ok(())
        })?;
        // In CUDA, a lambda inside device code is for the device without saying so.
        let is_device = self.language == Language::Cuda;
        let mut specifiers = Specifiers { is_device, ..Specifiers::default() };
        while self.specifier(&mut specifiers)? {}
        let head = Head::new(ast::LAMBDA, self.span_from(start), TypeName::Auto, specifiers);
        let function = self.function(head, &Rc::default())?;
        Ok(ExprKind::Lambda(Lambda { default_mode, captures, function }.into()))
    }
}
