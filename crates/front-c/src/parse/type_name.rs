//! Types as they are written, and telling them from expressions.

use super::Parser;
use super::names::{Meaning, Path};
use super::specifier::ARITHMETIC_WORDS;
use crate::Found;
use crate::ast::{Argument, Name, Qualifiers, Specifiers, TypeName, Variable};
use crate::missing::{Role, Undeclared};
use crate::token::{Kind, Token};
use base::finding::Finding;
use base::source::Span;
use base::words;
use std::rc::Rc;

/// Misspelt, one of these would be taken for a type.
const LEADING_WORDS: [&str; 5] = ["__global__", "__device__", "__shared__", "__kernel", "uniform"];

/// A name, and the type that the `*`s and `[]`s round it give it.
pub(super) struct Declarator {
    pub ty: TypeName,
    /// Empty if none is written.
    pub name: Name,
    pub span: Span,
}

impl Parser<'_> {
    pub(super) fn sees_type(&mut self) -> bool {
        self.sees_arithmetic_word()
            || self.sees_any(&["struct", "union", "enum"])
            || (self.is_cpp() && self.sees_any(&["class", "auto", "decltype", "typename"]))
            || self.look(|parser| {
                parser.qualifiers(&mut Qualifiers::default())
                    || parser.specifier(&mut Specifiers::default()).unwrap_or(true)
                    || parser.path().is_ok_and(|path| path.meaning.is_type())
            })
    }

    /// Whether a type starts here that does not start an expression, as `float(x)` and `T::size`
    /// do.
    pub(super) fn sees_type_alone(&mut self) -> bool {
        let starts_expression = |parser: &mut Self| {
            parser.base_type().is_ok()
                && (parser.sees_any(&["::", "{"])
                    || (parser.sees("(") && !parser.sees_inner_declarator()))
        };
        self.sees_type() && !(self.is_cpp() && self.look(starts_expression))
    }

    /// As in `float (*rows)[16]`.
    fn sees_inner_declarator(&mut self) -> bool {
        self.sees("(")
            && self.ahead(1).is_any(&["*", "&"])
            && self.look(|parser| {
                parser.skip();
                parser.sees_any(&["[", "("])
            })
    }

    /// "typename"? path template-arguments? ("::" name)*
    pub(super) fn named_type(&mut self) -> Found<TypeName> {
        let start = self.position;
        let is_dependent = self.is_cpp() && self.eat("typename");
        if !self.sees_word() && !self.sees("::") {
            return Err(self.unexpected("a type"));
        }
        let Path { name, meaning } = self.path()?;
        let span = self.span_from(start);
        let arguments = match meaning {
            Meaning::Type => None,
            Meaning::TypeTemplate => self.template_arguments()?,
            _ => return Err(self.not_a_type(&name, span)),
        };
        let mut ty = TypeName::Named { name, arguments, span };
        // `Outer::Inner x` names a type, where `Outer::size` and `Outer::make()` do not.
        let is_word = |token: &Token| token.kind == Kind::Word;
        while self.sees("::")
            && (is_dependent || (is_word(self.ahead(1)) && is_word(self.ahead(2))))
        {
            self.advance();
            ty = TypeName::Member { owner: ty.into(), name: self.word()? };
        }
        Ok(ty)
    }

    pub(super) fn not_a_type(&self, name: &str, span: Span) -> Box<Finding> {
        let known = self.type_names().chain(ARITHMETIC_WORDS.iter().copied()).chain(LEADING_WORDS);
        let hint = words::suggestion(name, known);
        let message = format!("`{name}` is not a type here.{hint}");
        self.lacking.imports.or_error(Undeclared { name, role: Role::Type, span }, message, &hint)
    }

    /// ("<" template-argument* ">")?
    pub(super) fn template_arguments(&mut self) -> Found<Option<Vec<Argument>>> {
        self.after("<", |parser| parser.list(">", Self::template_argument))
    }

    /// type | conditional
    pub(super) fn template_argument(&mut self) -> Found<Argument> {
        let start = self.position;
        if self.sees_type() {
            let ty = self.type_name()?;
            if self.sees_any(&[",", ">", ";"]) {
                return Ok(Argument::Type(ty));
            }
            self.position = start;
        }
        Ok(Argument::Value(self.conditional()?.into()))
    }

    /// specifiers declarator, without a name
    pub(super) fn type_name(&mut self) -> Found<TypeName> {
        Ok(self.single_variable()?.ty)
    }

    /// specifiers declarator
    pub(super) fn single_variable(&mut self) -> Found<Variable> {
        let (base, specifiers) = self.specifiers(&mut vec![], &self.no_template())?;
        let Declarator { ty, name, span } = self.declarator(base)?;
        Ok(Variable { name, span, ty, specifiers, value: None })
    }

    /// (("*" | "&" | "&&") qualifier*)*
    pub(super) fn pointers(&mut self, mut ty: TypeName) -> Found<TypeName> {
        let outer_depth = self.depth;
        while self.sees_any(&["*", "&", "&&"]) {
            self.deepen()?;
            ty = match &*self.take().text {
                "*" => TypeName::Pointer(ty.into()),
                _ => TypeName::Reference(ty.into()),
            };
            let mut qualifiers = Qualifiers::default();
            self.qualifiers(&mut qualifiers);
            ty = ty.qualified(qualifiers);
        }
        self.depth = outer_depth;
        Ok(ty)
    }

    /// pointers (name | "(" declarator ")")? dimensions
    pub(super) fn declarator(&mut self, base: TypeName) -> Found<Declarator> {
        let ty = self.pointers(base)?;
        if self.sees_inner_declarator() {
            return self.inner_declarator(ty);
        }
        let span = self.peek().span;
        let name = self.optional_word()?;
        // The brackets of `operator[]` are no dimension.
        let ty = if *name == *"operator" { ty } else { self.dimensions(ty)? };
        Ok(Declarator { ty, name, span })
    }

    /// In `float (*rows)[16]` the `[16]` applies before the `*`, so it is read first.
    fn inner_declarator(&mut self, element: TypeName) -> Found<Declarator> {
        let inside = self.position + 1;
        self.skip();
        if self.sees("(") {
            return self.unsupported("function pointers");
        }
        let array = self.dimensions(element)?;
        let end = std::mem::replace(&mut self.position, inside);
        let declarator = self.bracketed(|parser| parser.declarator(array))?;
        self.position = end;
        Ok(declarator)
    }

    /// ("[" expression? "]")*
    fn dimensions(&mut self, innermost: TypeName) -> Found<TypeName> {
        if !self.eat("[") {
            return Ok(innermost);
        }
        let len = self.optional_until("]", Self::expression)?;
        let element = self.bracketed(|parser| parser.dimensions(innermost))?;
        Ok(TypeName::Array { element: element.into(), len: len.map(Rc::new) })
    }
}
