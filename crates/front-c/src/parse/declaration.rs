//! Declarations, in a file, a struct or a block.
//!
//! One starts with [specifiers](super::specifier), such as `static const int`, and goes on with a
//! declarator for each name, such as `*rows[4]`. Only what follows a name tells whether it is a
//! function's.

use super::Parser;
use super::function::Head;
use super::names::Meaning;
use super::type_name::Declarator;
use crate::Found;
use crate::ast::{Declaration, Expr, ExprKind, Generic, Name, Specifiers, TypeName, Variable};
use crate::token::Kind;
use base::finding::Finding;
use std::rc::Rc;

const ASSERTION_WORDS: [&str; 2] = ["static_assert", "_Static_assert"];

/// Where a declaration stands.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place<'a> {
    File,
    Block,
    /// With the struct's name.
    Struct(&'a str),
}

/// What `template <…>` says of the declaration after it.
pub(super) struct Template {
    pub generics: Rc<Vec<Generic>>,
    /// It is `template <>`.
    pub is_specialisation: bool,
    /// The scope that the declared name goes in, which is outside that of the generics.
    pub home: usize,
}

impl Parser<'_> {
    pub(super) fn no_template(&self) -> Template {
        Template { generics: Rc::default(), is_specialisation: false, home: self.innermost_scope() }
    }

    pub(super) fn sees_declaration(&mut self) -> bool {
        self.sees_any(&ASSERTION_WORDS)
            || (self.is_ispc() && self.sees("soa"))
            || self.sees_using()
            || self.sees_type_alone()
            || self.sees_unknown_type()
    }

    fn sees_using(&self) -> bool {
        self.is_cpp() && self.sees_any(&["using", "namespace"])
    }

    /// Two names in a row can only be meant as a declaration, as in `flaot x`.
    fn sees_unknown_type(&mut self) -> bool {
        !self.sees_any(&["launch", "delete", "new"])
            && self.look(|parser| {
                parser.path().is_ok() && parser.sees_word() && !parser.sees("volatile")
            })
    }

    /// As in `void print(Unknown *p)`, where a variable's arguments would have declared names.
    fn sees_unknown_pointer(&mut self) -> bool {
        self.look(|parser| {
            parser.path().is_ok_and(|path| path.meaning == Meaning::Undeclared)
                && parser.sees_any(&["*", "&", "<"])
        })
    }

    /// ";" | assertion | template | using | specifiers declarators
    pub(super) fn declaration(&mut self, found: &mut Vec<Declaration>, place: Place) -> Found<()> {
        if self.eat(";") {
            Ok(())
        } else if self.is_ispc()
            && !self.is_cpp()
            && self.sees_any(&["template", "soa", "unmasked"])
        {
            self.unsupported(format!("ISPC's `{}`", self.peek().text))
        } else if self.sees_any(&ASSERTION_WORDS) {
            self.assertion(found)
        } else if self.is_cpp() && (self.sees("template") || self.sees_run(&["extern", "template"]))
        {
            self.template(found, place)
        } else {
            self.declaration_under(&self.no_template(), found, place)
        }
    }

    /// "static_assert" "(" assignment ("," text)? ")" ";"
    fn assertion(&mut self, found: &mut Vec<Declaration>) -> Found<()> {
        self.advance();
        self.expect("(")?;
        let condition = self.assignment()?.into();
        self.eat(",");
        found.push(Declaration::Assertion { condition, message: self.text() });
        self.expect(")")?;
        self.expect(";")
    }

    /// "extern"? "template" ("<" generics ">")? declaration
    fn template(&mut self, found: &mut Vec<Declaration>, place: Place) -> Found<()> {
        self.eat("extern");
        self.expect("template")?;
        // An explicit instantiation says nothing that a use would not.
        if !self.eat("<") {
            self.skip_statement(self.position);
            return Ok(());
        }
        let known = found.len();
        let home = self.innermost_scope();
        self.scoped(|parser| {
            let generics = Rc::new(parser.list(">", Self::generic)?);
            let template = Template { is_specialisation: generics.is_empty(), generics, home };
            parser.declaration_under(&template, found, place)
        })?;
        if let (Place::Struct(_), [Declaration::Function(method)]) = (place, &found[known..]) {
            self.method_templates.insert(method.name.clone());
        }
        Ok(())
    }

    /// ("typename" | "class" | specifiers) name? ("=" template-argument)?
    fn generic(&mut self) -> Found<Generic> {
        if self.sees("template") {
            return self.unsupported("templates as parameters of templates");
        }
        // In `typename Traits<T>::type value`, the word starts the type of a value.
        let is_type = self.sees_any(&["typename", "class"]) && !self.ahead(2).is_any(&["::", "<"]);
        if is_type {
            self.advance();
        }
        let ty = if is_type { None } else { Some(self.base_type()?) };
        if self.sees("...") {
            return self.unsupported("variadic templates");
        }
        let name = self.optional_word()?;
        self.declare(&name, if is_type { Meaning::Type } else { Meaning::Value });
        Ok(Generic { name, ty, default: self.after("=", Self::template_argument)? })
    }

    fn declaration_under(
        &mut self,
        template: &Template,
        found: &mut Vec<Declaration>,
        place: Place,
    ) -> Found<()> {
        if self.sees_using() {
            return self.using(found, template);
        }
        if let Place::Struct(owner) = place
            && let Some(head) = self.special_member(owner)?
        {
            found.push(Declaration::Function(self.function(head, &template.generics)?));
            return Ok(());
        }
        let (base, specifiers) = self.specifiers(found, template)?;
        while !self.eat(";") {
            let mut declarator = self.declarator(base.clone())?;
            declarator.name = self.whole_name(&declarator)?;
            let is_array = matches!(declarator.ty, TypeName::Array { .. });
            if !(is_array && place == Place::Block) && self.sees_parameters(place) {
                found.push(self.function_named(declarator, specifiers, template)?);
                return Ok(());
            }
            found.push(self.variable_or_alias(declarator, specifiers.clone(), template)?);
            if !self.eat(",") {
                return self.expect(";");
            }
        }
        Ok(())
    }

    /// Reads the rest of a name such as `operator+=` or `Matrix::at`.
    fn whole_name(&mut self, declarator: &Declarator) -> Found<Name> {
        let name = &declarator.name;
        if **name == *"operator" && (self.language.is_cpp() || self.is_ispc()) {
            Ok(self.operator_name())
        } else if name.is_empty() && self.sees("::") {
            let what = "constructors that are defined outside their struct";
            Err(Finding::unsupported(declarator.span, what))
        } else if name.is_empty() {
            Err(self.unexpected("a name"))
        } else if self.sees_member_of_template() {
            let what = "members of a template that are defined outside it";
            Err(Finding::unsupported(declarator.span, what))
        } else if self.eat("::") {
            let member = if self.eat("operator") { self.operator_name() } else { self.word()? };
            Ok(format!("{name}::{member}").into())
        } else {
            Ok(name.clone())
        }
    }

    /// As after the `Stack` of `Stack<T>::push`.
    fn sees_member_of_template(&mut self) -> bool {
        self.sees("<")
            && self.look(|parser| parser.template_arguments().is_ok() && parser.sees("::"))
    }

    /// After the word `operator`. The first symbol may be the `(` of `operator()`.
    fn operator_name(&mut self) -> Name {
        let mut name = format!("operator{}", self.take().text);
        while self.peek().kind == Kind::Symbol && !self.sees("(") {
            name += &self.take().text;
        }
        name.into()
    }

    /// Whether the name just read is a function's. In C++, `Point origin(0, 0)` is a variable.
    fn sees_parameters(&mut self, place: Place) -> bool {
        if !self.sees("(") {
            return self.sees("<");
        }
        match place {
            // A function can be declared in a block, but not defined there.
            Place::Block => self.sees_parameter_types_before(&[";"]),
            Place::File if self.is_cpp() => self.look(|parser| {
                parser.advance();
                parser.sees_any(&[")", "..."])
                    || parser.sees_declaration()
                    || parser.sees_unknown_pointer()
            }),
            Place::File | Place::Struct(_) => true,
        }
    }

    /// Whether a bracket that is empty or starts with a type opens here, and one of `ends` follows.
    pub(super) fn sees_parameter_types_before(&mut self, ends: &[&str]) -> bool {
        self.look(|parser| parser.eat("(") && (parser.sees(")") || parser.sees_type_alone()))
            && self.look(|parser| {
                parser.skip();
                parser.sees_any(ends)
            })
    }

    /// template-arguments? function
    fn function_named(
        &mut self,
        declarator: Declarator,
        specifiers: Specifiers,
        template: &Template,
    ) -> Found<Declaration> {
        let specialises = match self.template_arguments()? {
            None if template.is_specialisation => Some(vec![]),
            written => written,
        };
        let is_template = !template.generics.is_empty();
        let meaning = if is_template { Meaning::FunctionTemplate } else { Meaning::Value };
        let name = self.declare_in(template.home, &declarator.name, meaning);
        let Declarator { ty: result, span, .. } = declarator;
        let head = Head { name, span, result, specifiers, specialises };
        Ok(Declaration::Function(self.function(head, &template.generics)?))
    }

    /// specifier* initialiser?
    fn variable_or_alias(
        &mut self,
        declarator: Declarator,
        mut specifiers: Specifiers,
        template: &Template,
    ) -> Found<Declaration> {
        while self.specifier(&mut specifiers)? {}
        if specifiers.is_typedef {
            let name = self.declare_in(template.home, &declarator.name, Meaning::Type);
            return Ok(Declaration::alias(name, declarator.ty));
        }
        if !template.generics.is_empty() && self.sees_any(&["=", "{", ";"]) {
            return Err(Finding::unsupported(declarator.span, "templates of variables"));
        }
        let name = self.declare_in(template.home, &declarator.name, Meaning::Value);
        let value = self.initialiser(&declarator)?.map(Rc::new);
        let Declarator { ty, span, .. } = declarator;
        Ok(Declaration::Variable(Variable { name, span, ty, specifiers, value }.into()))
    }

    /// "=" assignment | braces | "(" arguments ")"
    fn initialiser(&mut self, declarator: &Declarator) -> Found<Option<Expr>> {
        let start = self.position;
        if self.sees(":") {
            Err(Finding::unsupported(declarator.span, "bit fields"))
        } else if self.eat("=") || (self.is_cpp() && self.sees("{")) {
            self.assignment().map(Some)
        } else if self.is_cpp() && self.sees("(") {
            let arguments = self.arguments()?;
            let kind = ExprKind::Construct { ty: declarator.ty.clone(), arguments };
            Ok(Some(Expr { kind, span: declarator.span.to(self.span_from(start)) }))
        } else {
            Ok(None)
        }
    }
}
