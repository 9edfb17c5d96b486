//! CUDA's `new` and `delete`, which are read as calls of the library's functions for them.

use super::Parser;
use crate::Found;
use crate::ast::{Argument, Expr, ExprKind};

impl Parser<'_> {
    /// "delete" ("[" "]")? operand | "new" type ("[" count "]" ("(" ")")? | braces | arguments)?
    pub(super) fn allocation(&mut self) -> Found<ExprKind> {
        let start = self.position;
        if self.take().is("delete") {
            if self.eat("[") {
                self.expect("]")?;
            }
            let pointer = self.assignment()?;
            return Ok(self.library_call(start, "__delete", None, pointer));
        }
        if self.sees("(") {
            return self.unsupported("`new` with a placement");
        }
        let base = self.base_type()?;
        let ty = self.pointers(base)?;
        if self.eat("[") {
            let count = self.expression()?;
            self.expect("]")?;
            // Every element starts as zero anyway.
            if self.sees_run(&["(", ")"]) || self.sees_run(&["{", "}"]) {
                self.advance();
                self.advance();
            }
            if self.sees_any(&["[", "{"]) {
                return self.unsupported("`new` for an array of arrays, or with a list of values");
            }
            return Ok(self.library_call(start, "__new_array", Some(Argument::Type(ty)), count));
        }
        let value = if self.sees("{") {
            ExprKind::Cast { ty, operand: self.assignment()?.into() }
        } else {
            let arguments = if self.sees("(") { self.arguments()? } else { vec![] };
            ExprKind::Construct { ty, arguments }
        };
        let value = self.finish(start, value);
        Ok(self.library_call(start, "__new", None, value))
    }

    fn library_call(
        &self,
        start: usize,
        name: &str,
        ty: Option<Argument>,
        operand: Expr,
    ) -> ExprKind {
        let function = ExprKind::Name { name: name.into(), arguments: ty.map(|ty| vec![ty]) };
        ExprKind::Call { callee: self.finish(start, function).into(), arguments: vec![operand] }
    }
}
