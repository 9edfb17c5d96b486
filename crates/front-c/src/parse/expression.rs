//! Expressions.

use super::*;
use crate::token::unescape;

/// Loosest first.
const BINARY: [&[Op]; 8] = [
    &[Op::Or],
    &[Op::Xor],
    &[Op::And],
    &[Op::Eq, Op::Ne],
    &[Op::Lt, Op::Le, Op::Gt, Op::Ge],
    &[Op::Shl, Op::Shr],
    &[Op::Add, Op::Sub],
    &[Op::Mul, Op::Div, Op::Rem],
];

/// The operation of a binary operator, and how tightly it binds.
fn binary_operator(symbol: &str) -> Option<(Op, usize)> {
    match symbol {
        "||" => Some((Op::Or, 0)),
        "&&" => Some((Op::And, 1)),
        _ => BINARY.iter().zip(2..).find_map(|(ops, level)| {
            Some((*ops.iter().find(|op| op.symbol() == Some(symbol))?, level))
        }),
    }
}

impl Parser<'_> {
    fn finish(&self, start: usize, kind: ExprKind) -> Expr {
        Expr { kind, span: self.span_from(start) }
    }

    /// assignment ("," assignment)*
    pub(super) fn expression(&mut self) -> Found<Expr> {
        self.bracketed(false, |parser| {
            let (start, mut expr) = (parser.at, parser.assignment()?);
            while parser.eat(",") {
                parser.deepen()?;
                let kind = ExprKind::Comma(expr.into(), parser.assignment()?.into());
                expr = parser.finish(start, kind);
            }
            Ok(expr)
        })
    }

    /// "(" expression ")"
    pub(super) fn parenthesised(&mut self) -> Found<Expr> {
        self.expect("(")?;
        let expr = self.expression()?;
        self.expect(")").map(|()| expr)
    }

    /// conditional (assignment-operator assignment)? | "{" initialisers "}"
    pub(super) fn assignment(&mut self) -> Found<Expr> {
        let start = self.at;
        if self.eat("{") {
            let items =
                self.list("}", |parser| Ok((parser.designator()?, parser.assignment()?)))?;
            return Ok(self.finish(start, ExprKind::List(items)));
        }
        let target = self.conditional()?;
        let op =
            match self.peek().text.strip_suffix('=').filter(|_| self.peek().kind == Kind::Symbol) {
                Some("") => None,
                Some(symbol)
                    if let Some((op, _)) =
                        binary_operator(symbol).filter(|(op, _)| !op.is_comparison()) =>
                {
                    Some(op)
                }
                _ => return Ok(target),
            };
        self.next();
        let value = self.bracketed(self.in_arguments, Self::assignment)?;
        Ok(self.finish(start, ExprKind::Assign(op, target.into(), value.into())))
    }

    fn designator(&mut self) -> Found<Option<Designator>> {
        let designator = if self.eat(".") {
            Designator::Field(self.word()?)
        } else if !self.is_cpp() && self.eat("[") {
            let index = self.expression()?;
            self.expect("]").map(|()| Designator::Index(index))?
        } else {
            return Ok(None);
        };
        if !self.eat("=") {
            return Err(Finding::unsupported(
                self.peek().span,
                "designators of more than one step",
            ));
        }
        Ok(Some(designator))
    }

    /// binary ("?" expression ":" assignment)?
    pub(super) fn conditional(&mut self) -> Found<Expr> {
        let (start, condition) = (self.at, self.binary(0)?);
        if !self.eat("?") {
            return Ok(condition);
        }
        let then = self.expression()?;
        self.expect(":")?;
        let otherwise = self.bracketed(self.in_arguments, Self::assignment)?;
        Ok(self.finish(start, ExprKind::Conditional([condition, then, otherwise].into())))
    }

    fn binary(&mut self, loosest: usize) -> Found<Expr> {
        let (start, depth, mut left) = (self.at, self.depth, self.unary()?);
        loop {
            let is_shift = self.sees(">") && self.ahead(1).is(">") && !self.ahead(1).follows_space;
            let operator = binary_operator(if is_shift { ">>" } else { &self.peek().text });
            let Some((op, level)) = operator
                .filter(|&(_, level)| level >= loosest && !(self.in_arguments && self.sees(">")))
            else {
                self.depth = depth;
                return Ok(left);
            };
            self.at += 1 + usize::from(is_shift);
            self.deepen()?;
            let right = self.binary(level + 1)?.into();
            left = self.finish(
                start,
                if level < 2 {
                    ExprKind::Logical(op, left.into(), right)
                } else {
                    ExprKind::Binary(op, left.into(), right)
                },
            );
        }
    }

    fn unary(&mut self) -> Found<Expr> {
        let (start, token) = (self.at, self.next());
        let operand =
            |parser: &mut Self| parser.bracketed(parser.in_arguments, Self::unary).map(Box::new);
        let kind = match &*token.text {
            "++" | "--" => ExprKind::Increment {
                op: if token.is("++") { Op::Add } else { Op::Sub },
                target: operand(self)?,
                is_prefix: true,
            },
            text if let Some(symbol) =
                Unary::ALL.into_iter().find(|unary| unary.symbol() == text) =>
            {
                ExprKind::Unary(symbol, operand(self)?)
            }
            "sizeof" | "alignof" | "__alignof__" | "vec_step" => {
                let ty = if self.sees("(")
                    && self.look(|parser| parser.eat("(") && parser.sees_type_alone())
                {
                    self.next();
                    self.type_name().and_then(|ty| self.expect(")").map(|()| ty))?
                } else {
                    TypeName::Of(operand(self)?.into())
                };
                match &*token.text {
                    "sizeof" => ExprKind::SizeOf(ty),
                    "vec_step" => ExprKind::Call(
                        self.finish(start, ExprKind::Name("__components".into(), None)).into(),
                        vec![self.finish(start, ExprKind::Construct(ty, vec![]))],
                    ),
                    _ => ExprKind::AlignOf(ty),
                }
            }
            "(" if self.sees_type_alone() => {
                let ty = self.type_name()?;
                self.expect(")")?;
                let is_vector = self.language == Language::Opencl
                    && matches!(ty.unqualified(), TypeName::Vector(..) | TypeName::Named(..));
                if self.sees("{") {
                    let literal = ExprKind::Cast(ty, self.assignment()?.into());
                    return self.postfix(start, literal);
                } else if is_vector && self.look(Self::sees_components) {
                    self.next();
                    let literal = ExprKind::Construct(ty, self.list(")", Self::assignment)?);
                    return self.postfix(start, literal);
                }
                ExprKind::Cast(ty, operand(self)?)
            }
            _ => {
                self.at = start;
                let primary = self.primary()?;
                return self.postfix(start, primary);
            }
        };
        Ok(self.finish(start, kind))
    }

    /// Whether a bracket with commas in it opens here.
    fn sees_components(&mut self) -> bool {
        if !self.eat("(") {
            return false;
        }
        while !self.sees(",") && !self.sees(")") && self.peek().kind != Kind::End {
            self.skip();
        }
        self.sees(",")
    }

    fn postfix(&mut self, start: usize, mut kind: ExprKind) -> Found<Expr> {
        let depth = self.depth;
        loop {
            let expr = self.finish(start, kind);
            kind = if self.eat("[") {
                let index = self.expression()?;
                self.expect("]").map(|()| ExprKind::Index(expr.into(), index.into()))?
            } else if self.eat("(") {
                ExprKind::Call(expr.into(), self.list(")", Self::assignment)?)
            } else if self.sees(".") || self.sees("->") {
                let object = if self.next().is("->") {
                    Expr { span: expr.span, kind: ExprKind::Unary(Unary::Dereference, expr.into()) }
                } else {
                    expr
                };
                self.eat("template");
                let name = self.word()?;
                let key = format!(".{name}");
                let is_template = self
                    .library
                    .into_iter()
                    .chain(&self.scopes)
                    .any(|scope| scope.contains_key(&*key));
                ExprKind::Member(object.into(), name, self.arguments_if(is_template)?)
            } else if self.sees("++") || self.sees("--") {
                ExprKind::Increment {
                    op: if self.next().is("++") { Op::Add } else { Op::Sub },
                    target: expr.into(),
                    is_prefix: false,
                }
            } else if self.sees("<<") && self.ahead(1).is("<") {
                self.at += 2;
                let configuration = self.list(">", Self::assignment)?;
                [">", ">", "("].into_iter().try_for_each(|symbol| self.expect(symbol))?;
                ExprKind::Launch {
                    kernel: expr.into(),
                    configuration,
                    arguments: self.list(")", Self::assignment)?,
                }
            } else {
                self.depth = depth;
                return Ok(expr);
            };
            self.deepen()?;
        }
    }

    fn primary(&mut self) -> Found<ExprKind> {
        let token = self.peek().clone();
        let is_ispc = self.language == Language::Ispc;
        let kind = match (token.kind, &*token.text) {
            (Kind::Number, text) => {
                let number = literal::number(text, self.language);
                let (scalar, bits) = number.ok_or_else(|| {
                    Finding::error(
                        token.span,
                        format!("`{text}` is not a number that {} can read.", self.language.name()),
                    )
                })?;
                ExprKind::Literal(scalar, bits)
            }
            (Kind::Character, text) => {
                let code =
                    unescape(text).chars().next().map_or(0, |character| character as u8 as i8);
                ExprKind::Literal(
                    if self.language.is_cpp() { Scalar::I8 } else { Scalar::I32 },
                    (code as u32).into(),
                )
            }
            (Kind::Text, _) => return Ok(ExprKind::Text(self.text())),
            (_, "true" | "false") => ExprKind::Literal(Scalar::Bool, token.is("true").into()),
            (_, "(") if self.ahead(1).is("{") => {
                return Err(Finding::unsupported(token.span, "statement expressions"));
            }
            (_, "(") => return Ok(self.parenthesised()?.kind),
            (_, "[") if self.is_cpp() => return self.lambda(),
            (_, "new" | "delete") if self.is_cpp() || is_ispc => {
                return Err(Finding::unsupported(token.span, "`new` and `delete`"));
            }
            (_, "uniform" | "varying") if is_ispc && self.ahead(1).is("new") => {
                return Err(Finding::unsupported(token.span, "`new` and `delete`"));
            }
            (_, "launch") if is_ispc => return self.launch(),
            (_, "static_cast" | "reinterpret_cast" | "const_cast") if self.is_cpp() => {
                self.next();
                self.expect("<")?;
                let ty = self.type_name()?;
                self.expect(">")?;
                return Ok(ExprKind::Cast(ty, self.parenthesised()?.into()));
            }
            _ if self.is_cpp() && self.sees_type() => return self.construction(),
            (Kind::Word, _) | (_, "::") if !self.is_reserved(&token.text) => {
                let (name, meaning) = self.path()?;
                if (self.sees("::") || self.sees("volatile") || name.contains("asm"))
                    && let Some(feature) = crate::missing::feature(&name)
                {
                    return Err(Finding::unsupported(token.span, feature));
                }
                return Ok(ExprKind::Name(name, self.arguments_if(meaning == Meaning::Template)?));
            }
            _ => return Err(self.unexpected("a value")),
        };
        self.next();
        Ok(kind)
    }

    /// Adjacent string literals, joined.
    pub(super) fn text(&mut self) -> Name {
        std::iter::from_fn(|| (self.peek().kind == Kind::Text).then(|| unescape(&self.next().text)))
            .collect::<String>()
            .into()
    }

    /// type "::" name | type "(" arguments ")" | type "{" initialisers "}"
    fn construction(&mut self) -> Found<ExprKind> {
        let ty = self.specifiers(&mut vec![])?.0;
        if self.eat("::") {
            self.eat("template");
            Ok(ExprKind::Scoped(ty, self.word()?))
        } else if self.sees("{") {
            Ok(ExprKind::Cast(ty, self.assignment()?.into()))
        } else {
            self.expect("(")?;
            Ok(ExprKind::Construct(ty, self.list(")", Self::assignment)?))
        }
    }

    /// "launch" ("[" counts "]")* call
    fn launch(&mut self) -> Found<ExprKind> {
        self.next();
        let mut groups = vec![];
        while self.eat("[") {
            groups.push(self.list("]", Self::assignment)?);
        }
        let (start, name) = (self.at, self.word()?);
        let kernel = self.finish(start, ExprKind::Name(name, None)).into();
        self.expect("(")?;
        Ok(ExprKind::Launch {
            kernel,
            configuration: groups.into_iter().rev().flatten().collect(),
            arguments: self.list(")", Self::assignment)?,
        })
    }

    /// "[" captures "]" parameters? ("->" type)? block
    fn lambda(&mut self) -> Found<ExprKind> {
        let start = self.at;
        self.next();
        let (mut takes_all_by_reference, mut captures) = (None, vec![]);
        self.list("]", |parser| {
            let by_reference = parser.eat("&");
            if parser.eat("=") || parser.sees(",") || parser.sees("]") {
                takes_all_by_reference = Some(by_reference);
            } else {
                parser.eat("*");
                captures.push(Capture {
                    name: parser.word()?,
                    is_by_reference: by_reference,
                    value: parser.eat("=").then(|| parser.assignment()).transpose()?,
                });
            }
            Ok(())
        })?;
        let mut specifiers =
            Specifiers { is_device: self.language == Language::Cuda, ..Specifiers::default() };
        while self.specifier(&mut specifiers)? {}
        let head = declaration::Head {
            name: LAMBDA.into(),
            span: self.span_from(start),
            ty: TypeName::Auto,
            specifiers,
            ..Default::default()
        };
        let function = self.function(head, Rc::default())?;
        Ok(ExprKind::Lambda(
            Lambda {
                takes_all_by_reference,
                captures,
                mentions: function.mentions.clone(),
                function,
            }
            .into(),
        ))
    }
}
