//! Declarations of variables, functions, templates and namespaces.

use super::*;

/// A function, up to its parameters.
pub(super) struct Head {
    pub name: Name,
    pub span: Span,
    pub ty: TypeName,
    pub specifiers: Specifiers,
    pub specialises: Option<Vec<Argument>>,
}

impl Default for Head {
    fn default() -> Head {
        Head {
            name: Name::default(),
            span: Span::default(),
            ty: TypeName::Void,
            specifiers: Specifiers::default(),
            specialises: None,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place<'a> {
    File,
    Block,
    Struct(&'a str),
}

/// The struct or the function that `tokens` seem meant to declare.
fn declared_name(tokens: &[Token]) -> Option<Name> {
    let mut heading = tokens.array_windows().take_while(|[token, _]| !token.is("{"));
    heading.find_map(|[token, next]| {
        let is_struct = token.is("struct") || token.is("class");
        if is_struct { Some(next.text.clone()) } else { next.is("(").then(|| token.text.clone()) }
    })
}

impl Parser<'_> {
    /// A declaration outside any function. One that cannot be read and may be host code is passed over.
    pub(super) fn external(&mut self, found: &mut Vec<Declaration>) {
        let (start, errors) = (self.at, self.errors.len());
        let Err(error) = self.bracketed(false, |parser| parser.namespace_or_declaration(found))
        else {
            return;
        };
        let failed_at = self.at;
        self.recover(start);
        let tokens = &self.tokens[start..self.at.max(failed_at + 1)];
        let marks = ["__global__", "__device__", "__constant__", "__shared__", "restrict"];
        let is_marked = |token: &Token| token.kind == Kind::Other || marks.contains(&&*token.text);
        if !self.language.is_cpp()
            || self.library.is_none()
            || tokens.iter().any(is_marked)
            || tokens[0].is("}")
        {
            self.errors.push(*error);
        } else {
            let name = declared_name(tokens);
            found.push(Declaration::Unread(name.unwrap_or_default(), Rc::new(*error)));
            self.errors.truncate(errors);
        }
    }

    fn namespace_or_declaration(&mut self, found: &mut Vec<Declaration>) -> Found<()> {
        let (prefix, visible) = (self.prefix.clone(), self.visible.len());
        if self.sees("extern") && self.ahead(1).kind == Kind::Text && self.ahead(2).is("{") {
            self.at += 2;
        } else if self.is_cpp()
            && self.sees("namespace")
            && !self.ahead(2).is("=")
            && self.eat("namespace")
        {
            while !self.sees("{") {
                let name = self.word()?;
                let inner = format!("{}{name}::", self.prefix);
                self.declare(&name, Meaning::Namespace(inner.as_str().into()));
                self.visible.push(inner.clone());
                self.prefix = inner;
                self.eat("::");
            }
        } else {
            return self.declaration(found, Place::File);
        }
        self.expect("{")?;
        while !self.sees("}") && self.peek().kind != Kind::End {
            self.external(found);
        }
        self.prefix = prefix;
        self.visible.truncate(visible);
        self.expect("}")
    }

    pub(super) fn sees_declaration(&mut self) -> bool {
        let is_unknown_type = |parser: &mut Self| {
            parser.path().is_ok() && parser.peek().kind == Kind::Word && !parser.sees("volatile")
        };
        ["static_assert", "_Static_assert"].contains(&&*self.peek().text)
            || (self.language == Language::Ispc && self.sees("soa"))
            || (self.is_cpp() && (self.sees("using") || self.sees("namespace")))
            || self.sees_type_alone()
            || (!["launch", "delete", "new"].contains(&&*self.peek().text)
                && self.look(is_unknown_type))
    }

    pub(super) fn declaration(&mut self, found: &mut Vec<Declaration>, place: Place) -> Found<()> {
        if self.eat(";") {
            return Ok(());
        } else if !self.is_cpp()
            && self.language == Language::Ispc
            && ["template", "soa", "unmasked"].contains(&&*self.peek().text)
        {
            return Err(Finding::unsupported(
                self.peek().span,
                format!("ISPC's `{}`", self.peek().text),
            ));
        } else if self.eat("static_assert") || self.eat("_Static_assert") {
            self.expect("(")?;
            let condition = self.assignment()?;
            self.eat(",");
            found.push(Declaration::Assertion(condition.into(), self.text()));
            self.expect(")")?;
            return self.expect(";");
        } else if self.is_cpp() && self.eat("template") {
            // An explicit instantiation says nothing that a use would not.
            if !self.eat("<") {
                self.recover(self.at);
                return Ok(());
            }
            let start = found.len();
            let scope = self.scopes.len() - 1;
            self.scoped(|parser| {
                let generics = parser.list(">", Self::generic)?;
                parser.templated(found, place, scope, &generics.into())
            })?;
            if let (Place::Struct(_), [Declaration::Function(method)]) = (place, &found[start..]) {
                self.scopes[0].insert(format!(".{}", method.name).into(), Meaning::Template);
            }
            return Ok(());
        }
        self.templated(found, place, self.scopes.len() - 1, &Rc::default())
    }

    fn generic(&mut self) -> Found<Generic> {
        let is_type = self.eat("typename") || self.eat("class");
        let ty = (!is_type).then(|| self.specifiers(&mut vec![])).transpose()?.map(|(ty, _)| ty);
        if self.sees("...") {
            return Err(Finding::unsupported(self.peek().span, "variadic templates"));
        }
        let name = if self.peek().kind == Kind::Word { self.word()? } else { Name::default() };
        self.declare(&name, if is_type { Meaning::Type } else { Meaning::Value });
        Ok(Generic {
            name,
            ty,
            default: self.eat("=").then(|| self.template_argument()).transpose()?,
        })
    }

    /// `scope` is where the declared names go, which is outside that of `generics`.
    fn templated(
        &mut self,
        found: &mut Vec<Declaration>,
        place: Place,
        scope: usize,
        generics: &Rc<Vec<Generic>>,
    ) -> Found<()> {
        if self.is_cpp() && (self.sees("using") || self.sees("namespace")) {
            return self.using(found, scope, generics);
        }
        if let Place::Struct(owner) = place
            && let Some(head) = self.special_member(owner)?
        {
            found.push(Declaration::Function(self.function(head, Rc::clone(generics))?));
            return Ok(());
        }
        let (base, specifiers) = self.specifiers_of(found, generics)?;
        while !self.eat(";") {
            let (ty, mut name, span) = self.declarator(base.clone())?;
            if self.language != Language::Opencl && *name == *"operator" {
                name = self.operator_name()?;
            } else if name.is_empty() && self.sees("::") {
                return Err(Finding::unsupported(
                    span,
                    "constructors that are defined outside their struct",
                ));
            } else if name.is_empty() {
                return Err(self.unexpected("a name"));
            } else if self.eat("::") {
                name = format!(
                    "{name}::{}",
                    if self.eat("operator") { self.operator_name()? } else { self.word()? }
                )
                .into();
            }
            let is_function = self.sees("<")
                || (self.sees("(")
                    && (place != Place::Block
                        && self.look(|it| {
                            it.eat("(")
                                && (it.sees(")")
                                    || it.sees_declaration()
                                    || place != Place::File
                                    || !it.is_cpp())
                        })));
            if is_function {
                let specialises = self.arguments_if(true)?.or_else(|| {
                    (scope + 1 < self.scopes.len() && generics.is_empty()).then(Vec::new)
                });
                let name = self.declare_in(
                    scope,
                    &name,
                    if generics.is_empty() { Meaning::Value } else { Meaning::Template },
                );
                let function = self.function(
                    Head { name, span, ty, specifiers, specialises },
                    Rc::clone(generics),
                )?;
                found.push(Declaration::Function(function));
                return Ok(());
            }
            let mut specifiers = specifiers.clone();
            while self.specifier(&mut specifiers)? {}
            let name = self.declare_in(
                scope,
                &name,
                if specifiers.is_typedef { Meaning::Type } else { Meaning::Value },
            );
            if specifiers.is_typedef {
                found.push(Declaration::Alias(name, Rc::default(), ty));
            } else {
                let value = self.initialiser(&ty, span)?;
                found.push(Declaration::Variable(
                    Variable { name, span, ty, specifiers, value }.into(),
                ));
            }
            if !self.eat(",") {
                return self.expect(";");
            }
        }
        Ok(())
    }

    fn initialiser(&mut self, ty: &TypeName, name: Span) -> Found<Option<Rc<Expr>>> {
        let start = self.at;
        if self.sees(":") {
            Err(Finding::unsupported(name, "bit fields"))
        } else if self.eat("=") || (self.is_cpp() && self.sees("{")) {
            Ok(Some(self.assignment()?.into()))
        } else if self.is_cpp() && self.eat("(") {
            let arguments = self.list(")", Self::assignment)?;
            Ok(Some(boxed(
                ExprKind::Construct(ty.clone(), arguments),
                name.to(self.span_from(start)),
            )))
        } else {
            Ok(None)
        }
    }

    /// After the word `operator`.
    pub(super) fn operator_name(&mut self) -> Found<Name> {
        let mut name = format!("operator{}", self.next().text);
        while !self.sees("(") && self.peek().kind == Kind::Symbol {
            name += &self.next().text;
        }
        Ok(name.into())
    }

    /// "using" name "=" type | "using" "namespace"? path | "namespace" name "=" path
    fn using(
        &mut self,
        found: &mut Vec<Declaration>,
        scope: usize,
        generics: &Rc<Vec<Generic>>,
    ) -> Found<()> {
        let is_alias_of_namespace = self.next().is("namespace");
        self.eat("namespace");
        let alias =
            self.ahead(1).is("=").then(|| self.word()).transpose()?.filter(|_| self.eat("="));
        match alias {
            Some(name) if !is_alias_of_namespace => {
                let ty = self.type_name()?;
                let name = self.declare_in(
                    scope,
                    &name,
                    if generics.is_empty() { Meaning::Type } else { Meaning::TypeTemplate },
                );
                found.push(Declaration::Alias(name, Rc::clone(generics), ty));
            }
            _ => match (alias, self.path()?) {
                (Some(name), (_, meaning @ Meaning::Namespace(_))) => {
                    _ = self.declare_in(scope, &name, meaning)
                }
                (None, (_, Meaning::Namespace(prefix))) => {
                    self.visible.insert(0, prefix.to_string())
                }
                (None, (name, _)) => self
                    .visible
                    .splice(..0, name.rfind(':').map(|end| name[..=end].to_owned()))
                    .for_each(drop),
                _ => {}
            },
        }
        self.expect(";")
    }

    /// parameters qualifiers ("->" type)? (":" initialisers)? (block | ";")
    pub(super) fn function(
        &mut self,
        mut head: Head,
        generics: Rc<Vec<Generic>>,
    ) -> Found<Rc<Function>> {
        self.scoped(|parser| {
            let mut parameters =
                if parser.eat("(") { parser.list(")", Self::parameter)? } else { vec![] };
            parameters.retain(|parameter| !matches!(parameter.ty, TypeName::Void));
            let mut qualifiers = Qualifiers::default();
            while parser.qualifiers(&mut qualifiers) || parser.specifier(&mut head.specifiers)? {}
            if parser.eat("->") {
                head.ty = parser.type_name()?;
            }
            let mut initialisers = vec![];
            while parser.eat(if initialisers.is_empty() { ":" } else { "," }) {
                let name = parser.word()?;
                initialisers.push((
                    name,
                    if parser.eat("(") {
                        parser.list(")", Self::assignment)?
                    } else {
                        vec![parser.assignment()?]
                    },
                ));
            }
            let (start, known_errors) = (parser.at, parser.errors.len());
            let body = if parser.eat("=") {
                let is_default = parser.next().is("default")
                    && *head.name == *CONSTRUCTOR
                    && parameters.is_empty();
                parser.expect(";").map(|()| is_default.then(Vec::new))?
            } else if parser.eat(";") {
                None
            } else {
                Some(parser.block()?)
            };
            let Head { name, span, ty: result, specifiers, specialises } = head;
            let is_library = parser.library.is_none();
            let may_be_host = parser.language.is_cpp()
                && !specifiers.is_device
                && !specifiers.is_kernel
                && !is_library;
            let errors = if may_be_host { parser.errors.split_off(known_errors) } else { vec![] };
            let mentions = parser.mentions(start);
            Ok(Rc::new(Function {
                name,
                span,
                specifiers,
                generics,
                specialises,
                parameters,
                result,
                is_const: qualifiers.is_const,
                initialisers,
                body,
                errors,
                mentions,
                is_library,
            }))
        })
    }

    fn parameter(&mut self) -> Found<Variable> {
        let (base, specifiers) = self.specifiers(&mut vec![])?;
        let (ty, name, span) = self.declarator(base)?;
        self.declare(&name, Meaning::Value);
        let value = self.eat("=").then(|| self.assignment()).transpose()?.map(Rc::new);
        Ok(Variable { name, span, ty, specifiers, value })
    }
}
