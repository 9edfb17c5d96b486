//! Shorthands for building the tiny kernels of this crate's tests.

use crate::{Builder, Builtin, Contents, Fences, Inst, Label, Op, Place, Reg, Scalar, Space, Stmt};
use crate::{MemoryId, Type};

/// The buffer that [`start`] declares.
pub const DATA: MemoryId = MemoryId(0);
pub const WORD: Type = Type::Scalar(Scalar::U32);

/// A kernel of 16 lanes with one buffer of words, and the register that holds the lane's index.
pub fn start() -> (Builder, Reg) {
    let mut builder = Builder::new(vec![], "test", [16, 1, 1]);
    builder.memory("data", &Type::array(WORD, 64, 4), Space::Buffer, Contents::Argument(0));
    let lane = builder.builtin(Builtin::LaneIndex);
    (builder, lane)
}

impl Builder {
    /// `data[index]`.
    pub(crate) fn element(&mut self, index: Reg) -> Place {
        let data = self.whole(DATA, &WORD);
        Place { address: self.indexed(&data.address, index, 4, 0), ty: WORD }
    }

    pub(crate) fn input(&mut self, index: Reg) -> Reg {
        let place = self.element(index);
        self.load(&place)[0]
    }

    /// Stores to `data[0]`, which keeps `value` alive.
    pub(crate) fn output(&mut self, value: Reg) {
        let place = self.whole(DATA, &Type::Scalar(self.ty(value)));
        self.store(&place, &[value]);
    }

    pub(crate) fn barrier(&mut self) {
        self.emit(Inst::Barrier(Fences::WORKGROUP));
    }

    /// A variable that starts with `value`.
    pub(crate) fn variable(&mut self, value: Reg) -> Reg {
        let variable = self.mutable(self.ty(value));
        self.assign(variable, value);
        variable
    }

    /// `for index in 0..end`.
    pub(crate) fn count_to(&mut self, end: Reg, fill: impl FnOnce(&mut Builder, Reg)) -> Label {
        let zero = self.u32(0);
        let counter = self.variable(zero);
        let label = self.label();
        let body = self.block(|builder| {
            let index = builder.unary(Op::Copy, counter);
            let is_done = builder.binary(Op::Ge, index, end);
            builder.branch(is_done, vec![Stmt::Exit(label)], vec![]);
            fill(builder, index);
            let next = builder.with(Op::Add, index, 1);
            builder.assign(counter, next);
        });
        self.push(Stmt::Loop { label, body, span: self.span });
        label
    }
}
