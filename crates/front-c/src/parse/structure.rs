//! Definitions of structs, unions and enums.

use super::declaration::{Head, Place};
use super::*;

impl Parser<'_> {
    /// The scope that a definition's name belongs in: a template's parameters have one of their own.
    fn home(&self, generics: &[Generic]) -> usize {
        let is_template = !generics.is_empty()
            || (self.at > 3
                && self.tokens[self.at - 3].is(">")
                && self.tokens[self.at - 4].is("<"));
        self.scopes.len().saturating_sub(1 + usize::from(is_template))
    }

    /// ("struct" | "class" | "union") name? arguments? ("{" members "}")?
    pub(super) fn structure(
        &mut self,
        defined: &mut Vec<Declaration>,
        generics: &Rc<Vec<Generic>>,
    ) -> Found<TypeName> {
        let (is_union, mut specifiers) = (self.next().is("union"), Specifiers::default());
        while self.specifier(&mut specifiers)? {}
        let span = self.peek().span;
        let is_anonymous = self.sees("{");
        if !is_anonymous && !["{", ";", ":", "<"].contains(&&*self.ahead(1).text) {
            return Ok(TypeName::Named(self.path()?.0, None, span));
        }
        let own = if is_anonymous { format!("struct {}", self.at).into() } else { self.word()? };
        let is_template = !generics.is_empty() || self.sees("<");
        let name = self.declare_in(
            self.home(generics),
            &own,
            if is_template { Meaning::TypeTemplate } else { Meaning::Type },
        );
        let specialises = self.arguments_if(true)?;
        if self.sees(":") {
            return Err(Finding::unsupported(span, "inheritance"));
        }
        if self.eat("{") {
            let members =
                self.bracketed(false, |parser| parser.scoped(|parser| parser.members(&own)))?;
            if self.sees_type()
                && !self.sees("__attribute__")
                && !self.sees("const")
                && ![";", ",", "[", "="].contains(&&*self.ahead(1).text)
            {
                return Err(Finding::error(
                    self.tokens[self.at - 1].span,
                    "A struct's definition ends with `;` after its `}`.",
                ));
            }
            while self.sees("__attribute__") && self.specifier(&mut specifiers)? {}
            let (generics, alignment, is_library) =
                (Rc::clone(generics), specifiers.alignment, self.library.is_none());
            defined.push(Declaration::Struct(
                Struct {
                    name: name.clone(),
                    span,
                    generics,
                    specialises,
                    members,
                    is_union,
                    is_anonymous,
                    alignment,
                    is_library,
                }
                .into(),
            ));
        }
        Ok(TypeName::Named(name, None, span))
    }

    fn members(&mut self, owner: &str) -> Found<Vec<Declaration>> {
        let mut members = vec![];
        while !self.eat("}") {
            if self.ahead(1).is(":")
                && ["public", "private", "protected"].contains(&&*self.peek().text)
            {
                self.at += 2;
                continue;
            }
            self.declaration(&mut members, Place::Struct(owner))?;
            if let Some(Declaration::Struct(inner)) =
                members.last().filter(|_| self.tokens[self.at - 2].is("}"))
                && inner.name.contains(' ')
            {
                return Err(Finding::unsupported(inner.span, "members without a name"));
            }
        }
        Ok(members)
    }

    /// The head of a constructor or a conversion operator, which have no type before their names.
    pub(super) fn special_member(&mut self, owner: &str) -> Found<Option<Head>> {
        let (start, mut specifiers) = (self.at, Specifiers::default());
        while self.qualifiers(&mut Qualifiers::default()) || self.specifier(&mut specifiers)? {}
        let token = self.next();
        let head = Head { span: token.span, specifiers, ..Head::default() };
        if token.is("~") || token.is("virtual") {
            Err(Finding::unsupported(token.span, "destructors and virtual functions"))
        } else if token.is(owner) && self.sees("(") {
            Ok(Some(Head { name: CONSTRUCTOR.into(), ..head }))
        } else if token.is("operator") {
            let base = self.specifiers(&mut vec![])?.0;
            Ok(Some(Head { name: CONVERSION.into(), ty: self.pointers(base)?, ..head }))
        } else {
            self.at = start;
            Ok(None)
        }
    }

    /// An enum is its integer type, and each enumerator a constant of it.
    pub(super) fn enumeration(&mut self, defined: &mut Vec<Declaration>) -> Found<TypeName> {
        let is_scoped = self.eat("class") || self.eat("struct");
        let span = self.peek().span;
        if !self.sees("{") && !self.ahead(1).is("{") && !self.ahead(1).is(":") && !self.sees(":") {
            return Ok(TypeName::Named(self.path()?.0, None, span));
        }
        let own = (self.peek().kind == Kind::Word).then(|| self.word()).transpose()?;
        let ty = if self.eat(":") {
            self.specifiers(&mut vec![])?.0
        } else {
            TypeName::Scalar(Scalar::I32)
        };
        let name = own.map(|own| self.declare(&own, Meaning::Type));
        defined
            .extend(name.clone().map(|name| Declaration::Alias(name, Rc::default(), ty.clone())));
        self.expect("{")?;
        let mut previous: Option<Name> = None;
        self.list("}", |parser| {
            let (span, word) = (parser.peek().span, parser.word()?);
            let literal = |value| Expr { kind: ExprKind::Literal(Scalar::I32, value), span };
            let mention = |name| Expr { kind: ExprKind::Name(name, None), span };
            let value = match previous.take() {
                _ if parser.eat("=") => parser.conditional()?,
                Some(previous) => Expr {
                    kind: ExprKind::Binary(Op::Add, mention(previous).into(), literal(1).into()),
                    span,
                },
                None => literal(0),
            };
            let full: Option<Name> = name.as_ref().map(|name| format!("{name}::{word}").into());
            let plain = (!is_scoped).then(|| parser.declare(&word, Meaning::Value));
            let (value, constant) = (
                Some(Rc::new(value)),
                Qualifiers { is_const: true, varying: Some(false), ..Qualifiers::default() },
            );
            for name in [plain, full].into_iter().flatten() {
                let specifiers =
                    Specifiers { is_static: true, is_constexpr: true, ..Specifiers::default() };
                previous = Some(name.clone());
                defined.push(Declaration::Variable(
                    Variable {
                        name,
                        span,
                        ty: ty.clone().qualified(constant),
                        specifiers,
                        value: value.clone(),
                    }
                    .into(),
                ));
            }
            Ok(())
        })?;
        Ok(ty)
    }
}
