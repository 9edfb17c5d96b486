//! `?:`, `&&` and `||`: a select where that is safe, as a compiler would, and otherwise a branch.

use super::{Lowered, Lowerer};
use crate::ast::Name;
use crate::tree::Expr;
use crate::types::Type;
use ir::{Block, Inst, Op, Reg, Scalar, Stmt};

/// The code of one way, and the value that it gives.
struct Arm {
    code: Block,
    value: Vec<Reg>,
}

impl Lowerer<'_> {
    fn arm(
        &mut self,
        is_masked: bool,
        lower: impl FnOnce(&mut Self) -> Lowered<Vec<Reg>>,
    ) -> Lowered<Arm> {
        let (code, value) = self.nested(is_masked, lower)?;
        Ok(Arm { code, value })
    }

    /// What `lower` gives for the first of `ways` where `condition` holds, and else for the second.
    pub(super) fn choose(
        &mut self,
        condition: &Expr,
        ways: [&Expr; 2],
        ty: &Type,
        lower: fn(&mut Self, &Expr) -> Lowered<Vec<Reg>>,
    ) -> Lowered<Vec<Reg>> {
        let holds = self.register(condition)?;
        if let Some(known) = self.builder.known(holds).filter(|_| !self.is_shown()) {
            return lower(self, ways[usize::from(known == 0)]);
        }
        let then = self.arm(condition.varies(), |this| lower(this, ways[0]))?;
        let otherwise = self.arm(condition.varies(), |this| lower(this, ways[1]))?;
        self.join(holds, ty, then, otherwise)
    }

    /// A pointer to one place or the other.
    pub(super) fn choose_place(
        &mut self,
        condition: &Expr,
        then: &Expr,
        otherwise: &Expr,
    ) -> Lowered<Vec<Reg>> {
        self.choose(condition, [then, otherwise], &then.ty.clone().pointer(), |this, way| {
            let place = this.addressable(way)?;
            Ok(this.pointer_to(&place))
        })
    }

    pub(super) fn logical(&mut self, op: Op, left: &Expr, right: &Expr) -> Lowered<Vec<Reg>> {
        let first = self.register(left)?;
        let settled = self.builder.bool(op == Op::Or);
        match self.builder.known(first) {
            Some(_) if first != settled => return self.registers(right),
            Some(_) if !self.is_shown() => return Ok(vec![settled]),
            _ => {}
        }
        let further = self.arm(left.varies(), |this| this.registers(right))?;
        let short = Arm { code: vec![], value: vec![settled] };
        let (then, otherwise) = if op == Op::And { (further, short) } else { (short, further) };
        self.join(first, &Scalar::Bool.into(), then, otherwise)
    }

    /// Whether running `code` in lanes that did not ask for it can do no harm.
    fn is_harmless(&self, code: &Block) -> bool {
        code.iter().all(|stmt| match stmt {
            Stmt::Inst(Inst::Load { address, .. }, _) => {
                self.knowledge.is_private(address.memory)
                    && self.builder.known(address.offset).is_some()
                    && address.subscripts.is_empty()
            }
            Stmt::Inst(Inst::Compute { .. } | Inst::Builtin { .. } | Inst::Note { .. }, _) => true,
            _ => false,
        })
    }

    fn join(
        &mut self,
        holds: Reg,
        ty: &Type,
        mut then: Arm,
        mut otherwise: Arm,
    ) -> Lowered<Vec<Reg>> {
        if let Some(known) = self.builder.known(holds) {
            let taken = if known == 1 { then } else { otherwise };
            self.builder.kernel.body.extend(taken.code);
            return Ok(taken.value);
        }
        if self.types().holds_pointer(ty) {
            self.escape(&then.value);
            self.escape(&otherwise.value);
        }
        if self.is_harmless(&then.code) && self.is_harmless(&otherwise.code) {
            self.builder.kernel.body.extend(then.code.into_iter().chain(otherwise.code));
            let pairs = then.value.into_iter().zip(otherwise.value);
            return Ok(pairs.map(|(yes, no)| self.builder.select(holds, yes, no)).collect());
        }
        if then.value.is_empty() {
            self.builder.branch(holds, then.code, otherwise.code);
            return Ok(vec![]);
        }
        let joined = self.variable(&Name::default(), &ty.plain(true), false);
        for arm in [&mut then, &mut otherwise] {
            self.builder.open();
            self.write(&joined, &arm.value);
            arm.code.extend(self.builder.close());
        }
        self.builder.branch(holds, then.code, otherwise.code);
        self.read(&joined)
    }
}
