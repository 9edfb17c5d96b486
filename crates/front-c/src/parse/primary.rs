//! The expressions that operators are applied to.

use super::lacking::Suspect;
use super::names::{Meaning, Path};
use super::{Parser, literal};
use crate::Found;
use crate::ast::{ExprKind, Name};
use crate::token::{self, Kind};
use base::finding::Finding;
use ir::Scalar;

const NAMED_CASTS: [&str; 3] = ["static_cast", "reinterpret_cast", "const_cast"];

impl Parser<'_> {
    pub(super) fn primary(&mut self) -> Found<ExprKind> {
        match self.peek().kind {
            Kind::Number => return self.number(),
            Kind::Character => return Ok(self.character()),
            Kind::Text => return Ok(ExprKind::Text(self.text())),
            _ => {}
        }
        if self.sees_any(&["true", "false"]) {
            Ok(ExprKind::Literal(Scalar::Bool, self.take().is("true").into()))
        } else if self.sees_run(&["(", "{"]) {
            self.unsupported("statement expressions")
        } else if self.sees("(") {
            Ok(self.parenthesised()?.kind)
        } else if self.is_cpp() && self.sees("[") {
            self.lambda()
        } else if self.sees_allocation() && self.language.rules().has_programs {
            self.allocation()
        } else if self.sees_allocation() {
            self.unsupported("`new` and `delete`")
        } else if self.is_ispc() && self.eat("launch") {
            self.task_launch()
        } else if self.is_cpp() && self.sees_any(&NAMED_CASTS) {
            self.named_cast()
        } else if self.is_cpp() && self.sees_type() {
            self.construction()
        } else if self.sees("::") || (self.sees_word() && !self.is_reserved(&self.peek().text)) {
            self.name()
        } else {
            Err(self.unexpected("a value"))
        }
    }

    fn number(&mut self) -> Found<ExprKind> {
        let token = self.peek();
        let Some((scalar, bits)) = literal::number(&token.text, self.language) else {
            let language = self.language.name();
            let message = format!("`{}` is not a number that {language} can read.", token.text);
            return Err(Finding::error(token.span, message));
        };
        self.advance();
        Ok(ExprKind::Literal(scalar, bits))
    }

    /// It is a `char` in C++, and an `int` in C.
    fn character(&mut self) -> ExprKind {
        let character = token::unescape(&self.take().text).chars().next().unwrap_or('\0');
        let sign_extended = character as u8 as i8 as u32;
        let scalar = if self.language.is_cpp() { Scalar::I8 } else { Scalar::I32 };
        ExprKind::Literal(scalar, sign_extended.into())
    }

    /// All the string literals that are next, joined.
    pub(super) fn text(&mut self) -> Name {
        let mut text = String::new();
        while self.peek().kind == Kind::Text {
            text += &token::unescape(&self.take().text);
        }
        // As in `"%" PRIu64`, where a missing header would have defined another string.
        if !text.is_empty() && self.sees_word() {
            _ = self.look(Self::path);
        }
        text.into()
    }

    fn sees_allocation(&self) -> bool {
        if self.is_ispc() && self.sees_any(&["uniform", "varying"]) {
            return self.ahead(1).is("new");
        }
        (self.is_cpp() || self.is_ispc()) && self.sees_any(&["new", "delete"])
    }

    /// path template-arguments?
    fn name(&mut self) -> Found<ExprKind> {
        let start = self.position;
        let Path { name, meaning } = self.path()?;
        let span = self.span_from(start);
        if meaning == Meaning::Value && matches!(&*name, "min" | "max") && self.is_cpp() {
            // The library's are CUDA's, which take less than `std`'s.
            if self.sees_type_argument() || self.sees_run(&["(", "{"]) {
                let what = format!("`{name}` with template arguments or a list");
                return Err(Finding::unsupported(span, what));
            }
        } else if meaning == Meaning::Undeclared && self.sees_type_argument() {
            self.lacking.suspect(Suspect { name: name.clone(), span, is_template: true });
        }
        let is_template = meaning == Meaning::FunctionTemplate;
        let arguments = if is_template { self.template_arguments()? } else { None };
        Ok(ExprKind::Name { name, arguments })
    }

    fn sees_type_argument(&mut self) -> bool {
        self.is_cpp() && self.look(|parser| parser.eat("<") && parser.sees_type_alone())
    }

    /// "static_cast" "<" type ">" "(" expression ")"
    fn named_cast(&mut self) -> Found<ExprKind> {
        self.advance();
        self.expect("<")?;
        let ty = self.type_name()?;
        self.expect(">")?;
        Ok(ExprKind::Cast { ty, operand: self.parenthesised()?.into() })
    }

    /// type ("::" "template"? name | braces | arguments)
    fn construction(&mut self) -> Found<ExprKind> {
        let ty = self.base_type()?;
        if self.eat("::") {
            self.eat("template");
            Ok(ExprKind::Scoped { owner: ty, name: self.word()? })
        } else if self.sees("{") {
            Ok(ExprKind::Cast { ty, operand: self.assignment()?.into() })
        } else {
            Ok(ExprKind::Construct { ty, arguments: self.arguments()? })
        }
    }

    /// ("[" counts "]")* name arguments, after "launch"
    fn task_launch(&mut self) -> Found<ExprKind> {
        // `launch[z][y][x]` is `launch[x, y, z]`.
        let mut configuration = vec![];
        while self.eat("[") {
            let mut counts = self.list("]", Self::assignment)?;
            counts.append(&mut configuration);
            configuration = counts;
        }
        let start = self.position;
        let name = self.word()?;
        let kernel = self.finish(start, ExprKind::name(name)).into();
        Ok(ExprKind::Launch { kernel, configuration, arguments: self.arguments()? })
    }
}
