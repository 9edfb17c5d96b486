//! Expressions with operators, loosest first. The binary ones are read by precedence climbing.

use super::Parser;
use crate::Found;
use crate::ast::{Designator, Expr, ExprKind, Item, TypeName, Unary};
use crate::token::Kind;
use base::language::Language;
use ir::Op;

#[derive(Clone, Copy)]
struct BinaryOperator {
    op: Op,
    /// The higher, the tighter it binds.
    precedence: u8,
    /// It is `&&` or `||`.
    is_logical: bool,
}

fn binary_operator(symbol: &str) -> Option<BinaryOperator> {
    let (op, precedence) = match symbol {
        "||" => (Op::Or, 0),
        "&&" => (Op::And, 1),
        "|" => (Op::Or, 2),
        "^" => (Op::Xor, 3),
        "&" => (Op::And, 4),
        "==" => (Op::Eq, 5),
        "!=" => (Op::Ne, 5),
        "<" => (Op::Lt, 6),
        "<=" => (Op::Le, 6),
        ">" => (Op::Gt, 6),
        ">=" => (Op::Ge, 6),
        "<<" => (Op::Shl, 7),
        ">>" => (Op::Shr, 7),
        "+" => (Op::Add, 8),
        "-" => (Op::Sub, 8),
        "*" => (Op::Mul, 9),
        "/" => (Op::Div, 9),
        "%" => (Op::Rem, 9),
        _ => return None,
    };
    Some(BinaryOperator { op, precedence, is_logical: matches!(symbol, "||" | "&&") })
}

impl Parser<'_> {
    /// The expression that has been read from `start` on.
    pub(super) fn finish(&self, start: usize, kind: ExprKind) -> Expr {
        Expr { kind, span: self.span_from(start) }
    }

    /// assignment ("," assignment)*
    pub(super) fn expression(&mut self) -> Found<Expr> {
        self.bracketed(|parser| {
            let start = parser.position;
            let mut expr = parser.assignment()?;
            while parser.eat(",") {
                parser.deepen()?;
                let second = parser.assignment()?.into();
                expr = parser.finish(start, ExprKind::Comma { first: expr.into(), second });
            }
            Ok(expr)
        })
    }

    /// "(" expression ")"
    pub(super) fn parenthesised(&mut self) -> Found<Expr> {
        self.expect("(")?;
        let expr = self.expression()?;
        self.expect(")")?;
        Ok(expr)
    }

    /// "(" assignment* ")"
    pub(super) fn arguments(&mut self) -> Found<Vec<Expr>> {
        self.expect("(")?;
        self.list(")", Self::assignment)
    }

    /// "{" item* "}" | conditional (assignment-operator assignment)?
    pub(super) fn assignment(&mut self) -> Found<Expr> {
        let start = self.position;
        if self.eat("{") {
            let items = self.list("}", Self::item)?;
            return Ok(self.finish(start, ExprKind::Braces(items)));
        }
        let target = self.conditional()?;
        let op = self.compound_assignment();
        if op.is_none() && !self.sees("=") {
            return Ok(target);
        }
        self.advance();
        let value = self.nested(Self::assignment)?.into();
        Ok(self.finish(start, ExprKind::Assign { op, target: target.into(), value }))
    }

    /// The operation of `+=` or its kin, if one is next.
    fn compound_assignment(&self) -> Option<Op> {
        let op = binary_operator(self.peek().text.strip_suffix('=')?)?.op;
        (self.peek().kind == Kind::Symbol && !op.is_comparison()).then_some(op)
    }

    /// (("." name | "[" expression "]") "=")? assignment
    fn item(&mut self) -> Found<Item> {
        let designator = if self.eat(".") {
            Some(Designator::Field(self.word()?))
        } else if !self.is_cpp() && self.sees("[") {
            Some(Designator::Index(self.subscript()?))
        } else {
            None
        };
        if designator.is_some() && !self.eat("=") {
            return self.unsupported("designators of more than one step");
        }
        Ok(Item { designator, value: self.assignment()? })
    }

    /// "[" expression "]"
    fn subscript(&mut self) -> Found<Expr> {
        self.expect("[")?;
        let index = self.expression()?;
        self.expect("]")?;
        Ok(index)
    }

    /// binary ("?" expression ":" assignment)?
    pub(super) fn conditional(&mut self) -> Found<Expr> {
        let start = self.position;
        let condition = self.binary(0)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let then = self.expression()?.into();
        self.expect(":")?;
        let otherwise = self.nested(Self::assignment)?.into();
        let kind = ExprKind::Conditional { condition: condition.into(), then, otherwise };
        Ok(self.finish(start, kind))
    }

    /// unary (operator binary)*, with no operator of a precedence below `loosest`
    fn binary(&mut self, loosest: u8) -> Found<Expr> {
        let start = self.position;
        let outer_depth = self.depth;
        let mut expr = self.unary()?;
        while let Some(operator) = self.take_operator(loosest) {
            self.deepen()?;
            let op = operator.op;
            let left = expr.into();
            let right = self.binary(operator.precedence + 1)?.into();
            let kind = if operator.is_logical {
                ExprKind::Logical { op, left, right }
            } else {
                ExprKind::Binary { op, left, right }
            };
            expr = self.finish(start, kind);
        }
        self.depth = outer_depth;
        Ok(expr)
    }

    fn take_operator(&mut self, loosest: u8) -> Option<BinaryOperator> {
        if (self.is_in_angles && self.sees(">")) || self.sees_end_of_launch() {
            return None;
        }
        // A `>>` has been split in two.
        let is_shift = self.sees_run(&[">", ">"]) && !self.ahead(1).follows_space;
        let operator = binary_operator(if is_shift { ">>" } else { &self.peek().text })?;
        if operator.precedence < loosest {
            return None;
        }
        self.position += if is_shift { 2 } else { 1 };
        Some(operator)
    }

    /// operator unary | "sizeof" measured | cast | primary postfix*
    fn unary(&mut self) -> Found<Expr> {
        let start = self.position;
        let kind = match &*self.take().text {
            "++" => ExprKind::Increment { op: Op::Add, target: self.operand()?, is_prefix: true },
            "--" => ExprKind::Increment { op: Op::Sub, target: self.operand()?, is_prefix: true },
            symbol if let Some(unary) = Unary::with_symbol(symbol) => {
                ExprKind::Unary(unary, self.operand()?)
            }
            "sizeof" => ExprKind::SizeOf(self.measured()?),
            "alignof" | "__alignof__" => ExprKind::AlignOf(self.measured()?),
            "vec_step" => self.vec_step(start)?,
            "(" if self.sees_type_alone() => return self.cast(start),
            _ => {
                self.position = start;
                let primary = self.primary()?;
                return self.postfix(start, primary);
            }
        };
        Ok(self.finish(start, kind))
    }

    fn operand(&mut self) -> Found<Box<Expr>> {
        self.nested(Self::unary).map(Box::new)
    }

    /// "(" type ")" | unary
    fn measured(&mut self) -> Found<TypeName> {
        if !self.look(|parser| parser.eat("(") && parser.sees_type_alone()) {
            return Ok(TypeName::Of(self.operand()?.into()));
        }
        self.advance();
        let ty = self.type_name()?;
        self.expect(")")?;
        Ok(ty)
    }

    /// OpenCL's `vec_step(T)` is `__components(T())`.
    fn vec_step(&mut self, start: usize) -> Found<ExprKind> {
        let ty = self.measured()?;
        let callee = self.finish(start, ExprKind::name("__components".into())).into();
        let sample = self.finish(start, ExprKind::Construct { ty, arguments: vec![] });
        Ok(ExprKind::Call { callee, arguments: vec![sample] })
    }

    /// type ")" (unary | braces postfix* | "(" components ")" postfix*), after "("
    fn cast(&mut self, start: usize) -> Found<Expr> {
        let ty = self.type_name()?;
        self.expect(")")?;
        let may_be_vector = self.language == Language::Opencl
            && matches!(ty.unqualified(), TypeName::Vector(..) | TypeName::Named { .. });
        if self.sees("{") {
            let operand = self.assignment()?.into();
            self.postfix(start, ExprKind::Cast { ty, operand })
        } else if may_be_vector && self.sees_components() {
            let arguments = self.arguments()?;
            self.postfix(start, ExprKind::Construct { ty, arguments })
        } else {
            let operand = self.operand()?;
            Ok(self.finish(start, ExprKind::Cast { ty, operand }))
        }
    }

    /// Whether a bracket with commas in it opens here.
    fn sees_components(&mut self) -> bool {
        self.look(|parser| parser.eat("(") && parser.sees_inside_bracket(","))
    }

    /// Applies every postfix operator that follows to what has been read from `start` on.
    fn postfix(&mut self, start: usize, mut kind: ExprKind) -> Found<Expr> {
        let outer_depth = self.depth;
        loop {
            let expr = self.finish(start, kind);
            kind = match &*self.peek().text {
                "[" => ExprKind::Index { base: expr.into(), index: self.subscript()?.into() },
                "(" => ExprKind::Call { callee: expr.into(), arguments: self.arguments()? },
                "." | "->" => self.member(expr)?,
                "++" | "--" => {
                    let op = if self.take().is("++") { Op::Add } else { Op::Sub };
                    ExprKind::Increment { op, target: expr.into(), is_prefix: false }
                }
                "<<" if self.ahead(1).is("<") => self.kernel_launch(expr)?,
                _ => {
                    self.depth = outer_depth;
                    return Ok(expr);
                }
            };
            self.deepen()?;
        }
    }

    /// ("." | "->") "template"? name template-arguments?
    fn member(&mut self, mut object: Expr) -> Found<ExprKind> {
        if self.take().is("->") {
            let span = object.span;
            object = Expr { kind: ExprKind::Unary(Unary::Dereference, object.into()), span };
        }
        self.eat("template");
        let name = self.word()?;
        let arguments =
            if self.is_method_template(&name) { self.template_arguments()? } else { None };
        Ok(ExprKind::Member { object: object.into(), name, arguments })
    }

    fn sees_end_of_launch(&self) -> bool {
        self.sees_run(&[">", ">", ">"])
    }

    /// "<<<" assignment ("," assignment)* ">>>" arguments
    fn kernel_launch(&mut self, kernel: Expr) -> Found<ExprKind> {
        self.expect("<<")?;
        self.expect("<")?;
        // Unlike a template's arguments, these may have `>>` in them.
        let configuration = self.bracketed(|parser| {
            let mut values = vec![parser.assignment()?];
            while parser.eat(",") {
                values.push(parser.assignment()?);
            }
            Ok(values)
        })?;
        if !self.sees_end_of_launch() {
            return Err(self.unexpected("`,` or `>>>`"));
        }
        self.position += 3;
        Ok(ExprKind::Launch { kernel: kernel.into(), configuration, arguments: self.arguments()? })
    }
}
