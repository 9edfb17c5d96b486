//! Definitions of structs, unions and enums.

use super::Parser;
use super::declaration::{Place, Template};
use super::function::Head;
use super::names::Meaning;
use crate::Found;
use crate::ast::{
    self, Declaration, Expr, ExprKind, Name, Qualifiers, Specifiers, Struct, TypeName, Variable,
};
use base::finding::Finding;
use base::source::Span;
use ir::{Op, Scalar};
use std::rc::Rc;

/// An enum, while its enumerators are read.
struct Enumeration {
    name: Option<Name>,
    ty: TypeName,
    /// It is an `enum class`, whose enumerators need its name before theirs.
    is_scoped: bool,
    last_enumerator: Option<Name>,
}

impl Parser<'_> {
    /// ("struct" | "class" | "union") specifier* name? template-arguments? ("{" members "}")?
    pub(super) fn structure(
        &mut self,
        defined: &mut Vec<Declaration>,
        template: &Template,
    ) -> Found<TypeName> {
        let is_union = self.take().is("union");
        let mut specifiers = Specifiers::default();
        while self.specifier(&mut specifiers)? {}
        let span = self.peek().span;
        let is_anonymous = self.sees("{");
        let is_final = self.ahead(1).is("final") && self.ahead(2).is_any(&["{", ":"]);
        // It is only a use, as in `struct Point origin`.
        if !is_anonymous && !is_final && !self.ahead(1).is_any(&["{", ";", ":", "<"]) {
            return Ok(TypeName::named(self.path()?.name, span));
        }
        // No source can spell a name with a space in it.
        let word =
            if is_anonymous { format!("struct {}", self.position).into() } else { self.word()? };
        let is_template = !template.generics.is_empty() || self.sees("<");
        let meaning = if is_template { Meaning::TypeTemplate } else { Meaning::Type };
        let name = self.declare_in(template.home, &word, meaning);
        let specialises = self.template_arguments()?;
        self.eat("final");
        if self.sees(":") {
            return Err(Finding::unsupported(span, "inheritance"));
        }
        if self.eat("{") {
            let members = self.bracketed(|parser| parser.scoped(|parser| parser.members(&word)))?;
            self.check_end_of_struct()?;
            while self.sees("__attribute__") {
                self.specifier(&mut specifiers)?;
            }
            defined.push(Declaration::Struct(Rc::new(Struct {
                name: name.clone(),
                span,
                generics: Rc::clone(&template.generics),
                specialises,
                members,
                is_union,
                is_anonymous,
                alignment: specifiers.alignment,
                is_library: self.is_in_library(),
            })));
        }
        Ok(TypeName::named(name, span))
    }

    /// Without its `;`, a struct would become the type of the next declaration.
    fn check_end_of_struct(&mut self) -> Found<()> {
        let goes_on = self.sees_any(&["__attribute__", "const"])
            || self.ahead(1).is_any(&[";", ",", "[", "="]);
        if self.sees_type() && !goes_on {
            let message = "A struct's definition ends with `;` after its `}`.";
            return Err(Finding::error(self.previous().span, message));
        }
        Ok(())
    }

    /// (access ":" | declaration)* "}"
    fn members(&mut self, owner: &str) -> Found<Vec<Declaration>> {
        let mut members = vec![];
        while !self.eat("}") {
            if self.sees_any(&["public", "private", "protected"]) && self.ahead(1).is(":") {
                self.position += 2;
                continue;
            }
            self.declaration(&mut members, Place::Struct(owner))?;
            // A field of an anonymous struct's type would have come after it.
            if let Some(Declaration::Struct(inner)) = members.last()
                && inner.is_anonymous
            {
                return Err(Finding::unsupported(inner.span, "members without a name"));
            }
        }
        Ok(members)
    }

    /// The head of a constructor or a conversion operator, which have no type before their names.
    pub(super) fn special_member(&mut self, owner: &str) -> Found<Option<Head>> {
        let start = self.position;
        let mut specifiers = Specifiers::default();
        while self.qualifiers(&mut Qualifiers::default()) || self.specifier(&mut specifiers)? {}
        let span = self.peek().span;
        if self.sees_any(&["~", "virtual"]) {
            self.unsupported("destructors and virtual functions")
        } else if self.sees_run(&[owner, "("]) {
            self.advance();
            Ok(Some(Head::new(ast::CONSTRUCTOR, span, TypeName::Void, specifiers)))
        } else if self.eat("operator") {
            let base = self.base_type()?;
            Ok(Some(Head::new(ast::CONVERSION, span, self.pointers(base)?, specifiers)))
        } else {
            self.position = start;
            Ok(None)
        }
    }

    /// ("class" | "struct")? name? (":" specifiers)? ("{" enumerators "}")?, after "enum"
    ///
    /// An enum is its integer type, and each enumerator a constant of it.
    pub(super) fn enumeration(&mut self, defined: &mut Vec<Declaration>) -> Found<TypeName> {
        let is_scoped = self.eat("class") || self.eat("struct");
        let span = self.peek().span;
        if !self.sees_any(&["{", ":"]) && !self.ahead(1).is_any(&["{", ":"]) {
            return Ok(TypeName::named(self.path()?.name, span));
        }
        let word = self.optional_word()?;
        let ty = self.after(":", Self::base_type)?.unwrap_or(TypeName::Scalar(Scalar::I32));
        let mut enumeration = Enumeration { name: None, ty, is_scoped, last_enumerator: None };
        if !word.is_empty() {
            let name = self.declare(&word, Meaning::Type);
            defined.push(Declaration::alias(name.clone(), enumeration.ty.clone()));
            enumeration.name = Some(name);
        }
        self.expect("{")?;
        self.list("}", |parser| parser.enumerator(&mut enumeration, defined))?;
        Ok(enumeration.ty)
    }

    /// name ("=" conditional)?
    fn enumerator(
        &mut self,
        enumeration: &mut Enumeration,
        defined: &mut Vec<Declaration>,
    ) -> Found<()> {
        let span = self.peek().span;
        let word = self.word()?;
        let value = Rc::new(match self.after("=", Self::conditional)? {
            Some(value) => value,
            None => successor(enumeration.last_enumerator.take(), span),
        });
        let mut names = vec![];
        if !enumeration.is_scoped {
            names.push(self.declare(&word, Meaning::Value));
        }
        if let Some(owner) = &enumeration.name {
            names.push(format!("{owner}::{word}").into());
        }
        let constant = Qualifiers { is_const: true, varying: Some(false), ..Qualifiers::default() };
        for name in names {
            enumeration.last_enumerator = Some(name.clone());
            defined.push(Declaration::Variable(Rc::new(Variable {
                name,
                span,
                ty: enumeration.ty.clone().qualified(constant),
                specifiers: Specifiers {
                    is_static: true,
                    is_constexpr: true,
                    ..Specifiers::default()
                },
                value: Some(Rc::clone(&value)),
            })));
        }
        Ok(())
    }
}

/// `last + 1`, or 0 for the first enumerator.
fn successor(last: Option<Name>, span: Span) -> Expr {
    let number = |value| Expr { kind: ExprKind::Literal(Scalar::I32, value), span };
    let Some(last) = last else { return number(0) };
    let left = Expr { kind: ExprKind::name(last), span }.into();
    Expr { kind: ExprKind::Binary { op: Op::Add, left, right: number(1).into() }, span }
}
