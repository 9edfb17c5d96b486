//! Appends code to a kernel, folding constants as it goes.
//!
//! New statements always go to the end of `kernel.body`. To build a nested block, `open` sets that
//! aside and starts an empty one; `close` hands back what was appended, and restores the other.

mod compose;
mod place;
mod source;
#[cfg(test)]
mod tests;

pub use place::Place;

use crate::{Block, Builtin, Collective, Inst, Kernel, Label, Memory, Op, Reg, Register, Scalar};
use crate::{SiteId, Stmt, VariableId, for_each_block_mut, promote, validate};
use base::source::Span;
use rustc_hash::FxHashMap;
use std::rc::Rc;

#[derive(Default)]
pub struct Builder {
    pub memories: Vec<Memory>,
    pub kernel: Kernel,
    /// The span that new instructions get.
    pub span: Span,
    /// The innermost variable in scope.
    pub scope: Option<VariableId>,
    /// The functions being inlined, outermost first.
    pub calls: Vec<Rc<str>>,
    /// The statement being lowered.
    pub site: Option<SiteId>,
    /// How many statements have been appended.
    pub size: usize,
    /// The blocks that enclose the one being filled, which is the kernel's `body`.
    enclosing: Vec<Block>,
    constants: FxHashMap<(Scalar, u64), Reg>,
}

impl Builder {
    pub fn new(memories: Vec<Memory>, name: &str, workgroup_size: [u32; 3]) -> Builder {
        let kernel =
            Kernel { name: name.to_owned(), workgroup_size, label_count: 1, ..Kernel::default() };
        Builder { memories, kernel, ..Builder::default() }
    }

    /// Takes up a finished kernel to rewrite it, and gives back its old body.
    pub fn reopen(memories: Vec<Memory>, mut kernel: Kernel) -> (Builder, Block) {
        let mut constants = FxHashMap::default();
        for (reg, register) in (0..).map(Reg).zip(&kernel.registers) {
            if let Some(bits) = register.constant {
                constants.insert((register.ty, bits), reg);
            }
        }
        let body = std::mem::take(&mut kernel.body);
        (Builder { memories, kernel, constants, ..Builder::default() }, body)
    }

    /// Moves into registers the private variables that are only addressed by constants, and drops
    /// what can never run.
    pub fn finish(mut self) -> (Vec<Memory>, Kernel) {
        promote::promote(&mut self);
        for_each_block_mut(&mut self.kernel.body, &mut drop_unreachable);
        source::drop_idle_resumptions(&mut self.kernel);
        validate::after("lowering", &self.kernel, &self.memories);
        (self.memories, self.kernel)
    }

    pub fn ty(&self, reg: Reg) -> Scalar {
        self.kernel.ty(reg)
    }

    /// The bits of `reg`, if it is a constant.
    pub fn known(&self, reg: Reg) -> Option<u64> {
        self.kernel.constant(reg)
    }

    fn register(&mut self, ty: Scalar, constant: Option<u64>, is_variable: bool) -> Reg {
        self.kernel.registers.push(Register { ty: ty.widened(), constant, is_variable });
        Reg(self.kernel.registers.len() as u32 - 1)
    }

    pub fn temporary(&mut self, ty: Scalar) -> Reg {
        self.register(ty, None, false)
    }

    /// A register to [`assign`](Self::assign) to.
    pub fn mutable(&mut self, ty: Scalar) -> Reg {
        self.register(ty, None, true)
    }

    pub fn constant(&mut self, ty: Scalar, bits: u64) -> Reg {
        let ty = ty.widened();
        let bits = bits & ty.mask();
        if let Some(&reg) = self.constants.get(&(ty, bits)) {
            return reg;
        }
        let reg = self.register(ty, Some(bits), false);
        self.constants.insert((ty, bits), reg);
        reg
    }

    pub fn u32(&mut self, value: u32) -> Reg {
        self.constant(Scalar::U32, value.into())
    }

    pub fn bool(&mut self, value: bool) -> Reg {
        self.constant(Scalar::Bool, value.into())
    }

    /// A constant of the same type as `other`.
    pub fn like(&mut self, other: Reg, value: f64) -> Reg {
        let ty = self.ty(other);
        self.constant(ty, if ty.is_float() { ty.encode(value) } else { value as i64 as u64 })
    }

    pub fn push(&mut self, stmt: Stmt) {
        self.size += 1;
        self.kernel.body.push(stmt);
    }

    pub fn emit(&mut self, inst: Inst) {
        self.push(Stmt::Inst(inst, self.span));
    }

    /// Applies `op`, with a result of type `to`.
    pub fn compute(&mut self, op: Op, to: Scalar, operands: &[Reg]) -> Reg {
        let args = [0, 1, 2].map(|i| *operands.get(i).unwrap_or(&operands[0]));
        if let [Some(first), Some(second), Some(third)] = args.map(|arg| self.known(arg)) {
            return self.constant(to, op.eval(self.ty(args[0]), to, [first, second, third]));
        }
        if let Some(same) = self.unchanged(op, to, args) {
            return same;
        }
        let result = self.temporary(to);
        self.emit(Inst::Compute { to: result, op, args });
        result
    }

    /// The operand that `op` would hand back as it is.
    fn unchanged(&self, op: Op, to: Scalar, [left, right, condition]: [Reg; 3]) -> Option<Reg> {
        let is_neutral = |reg: Reg| !to.is_float() && self.known(reg) == Some(op.identity(to));
        let same = match op {
            Op::Convert | Op::Bitcast if self.ty(left) == to => left,
            Op::Select => match self.known(condition)? {
                0 => right,
                _ => left,
            },
            Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor if is_neutral(left) => right,
            Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor if is_neutral(right) => left,
            Op::Sub | Op::Shl | Op::Shr if is_neutral(right) => left,
            _ => return None,
        };
        // A variable may change before the result is used.
        if self.kernel.is_variable(same) { None } else { Some(same) }
    }

    pub fn unary(&mut self, op: Op, operand: Reg) -> Reg {
        self.compute(op, self.ty(operand), &[operand])
    }

    pub fn binary(&mut self, op: Op, left: Reg, right: Reg) -> Reg {
        let is_shift = matches!(op, Op::Shl | Op::Shr);
        let right = if is_shift { self.convert(right, Scalar::U32) } else { right };
        let to = if op.is_comparison() { Scalar::Bool } else { self.ty(left) };
        self.compute(op, to, &[left, right])
    }

    /// `left op right`, for a constant `right`.
    pub fn with(&mut self, op: Op, left: Reg, right: impl Into<f64>) -> Reg {
        let right = self.like(left, right.into());
        self.binary(op, left, right)
    }

    pub fn select(&mut self, condition: Reg, if_true: Reg, if_false: Reg) -> Reg {
        self.compute(Op::Select, self.ty(if_true), &[if_true, if_false, condition])
    }

    /// Converts by value; a narrow type's result stays in its wider register.
    pub fn convert(&mut self, value: Reg, to: Scalar) -> Reg {
        let wide = self.compute(Op::Convert, to.widened(), &[value]);
        match to {
            Scalar::U8 | Scalar::U16 => self.with(Op::And, wide, to.mask() as u32),
            Scalar::I8 | Scalar::I16 => {
                let raised = self.with(Op::Shl, wide, 32 - to.bits());
                self.with(Op::Shr, raised, 32 - to.bits())
            }
            Scalar::F16 => {
                let packed = self.compute(Op::PackHalf, Scalar::U32, &[wide]);
                self.compute(Op::UnpackHalf, Scalar::F32, &[packed])
            }
            _ => wide,
        }
    }

    pub fn bitcast(&mut self, value: Reg, to: Scalar) -> Reg {
        self.compute(Op::Bitcast, to, &[value])
    }

    pub fn assign(&mut self, variable: Reg, value: Reg) {
        self.emit(Inst::copy(variable, value));
    }

    pub fn builtin(&mut self, builtin: Builtin) -> Reg {
        let size = self.kernel.workgroup_size;
        let builtin = match builtin {
            Builtin::LaneId(axis) if size[axis] == 1 && axis > 0 => return self.u32(0),
            Builtin::LaneId(axis) if size[axis] == self.kernel.lanes() => Builtin::LaneIndex,
            other => other,
        };
        let to = self.temporary(Scalar::U32);
        self.emit(Inst::Builtin { to, builtin });
        to
    }

    pub fn collective(&mut self, op: Collective, value: Reg, lane: Option<Reg>) -> Reg {
        let to = self.temporary(self.ty(value));
        self.emit(Inst::Collective { to, op, value, lane: lane.unwrap_or(value) });
        to
    }

    pub fn require(&mut self, holds: Reg, otherwise: &str) {
        if self.known(holds) != Some(1) {
            self.emit(Inst::Require { holds, otherwise: otherwise.into() });
        }
    }

    pub fn label(&mut self) -> Label {
        self.kernel.label_count += 1;
        Label(self.kernel.label_count - 1)
    }

    /// Starts a nested block, which takes all new statements until it is closed.
    pub fn open(&mut self) {
        self.enclosing.push(std::mem::take(&mut self.kernel.body));
    }

    pub fn close(&mut self) -> Block {
        std::mem::replace(&mut self.kernel.body, self.enclosing.pop().unwrap_or_default())
    }

    /// The statements that `fill` appends.
    pub fn block(&mut self, fill: impl FnOnce(&mut Builder)) -> Block {
        self.open();
        fill(self);
        self.close()
    }

    /// Replaces each instruction that is `wanted`, at any depth, by what `replace` appends for it.
    /// The new code gets the old instruction's span.
    pub fn rewrite(
        &mut self,
        wanted: impl Fn(&Builder, &Inst) -> bool,
        mut replace: impl FnMut(&mut Builder, Inst),
    ) {
        let mut body = std::mem::take(&mut self.kernel.body);
        for_each_block_mut(&mut body, &mut |block| {
            self.open();
            for stmt in block.drain(..) {
                match stmt {
                    Stmt::Inst(inst, span) if wanted(self, &inst) => {
                        self.span = span;
                        replace(self, inst);
                    }
                    other => self.push(other),
                }
            }
            *block = self.close();
        });
        self.kernel.body = body;
    }

    pub fn branch(&mut self, condition: Reg, then: Block, otherwise: Block) {
        self.push(Stmt::If { condition, then, otherwise, span: self.span });
    }

    pub fn when(&mut self, condition: Reg, fill: impl FnOnce(&mut Builder)) {
        let then = self.block(fill);
        self.branch(condition, then, vec![]);
    }

    /// Appends a block that exits to `label` leave. If none does, its statements stand for
    /// themselves.
    pub fn labelled(&mut self, label: Label, mut body: Block) {
        if matches!(body.last(), Some(Stmt::Exit(last)) if *last == label) {
            body.pop();
        }
        // What precedes the first exit stays outside, so that its temporaries are still in scope
        // after the block.
        let first_exit =
            body.iter().position(|stmt| stmt.escapes().contains(&label)).unwrap_or(body.len());
        self.kernel.body.extend(body.drain(..first_exit));
        if !body.is_empty() {
            self.push(Stmt::Block { label, body });
        }
    }
}

fn drop_unreachable(block: &mut Block) {
    if let Some(exit) = block.iter().position(|stmt| matches!(stmt, Stmt::Exit(_))) {
        block.truncate(exit + 1);
    }
}
