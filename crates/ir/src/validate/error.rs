//! The ways in which a kernel can be invalid. Each is a fault of Lanelab's, never the learner's.

use crate::{Inst, Label, MemoryId, Op, Reg, Scalar, SiteId, VariableId};

#[derive(Clone, Debug, thiserror::Error)]
pub enum Invalid {
    #[error("register {} does not exist", .0.index())]
    NoSuchRegister(Reg),
    #[error("memory {} does not exist", .0.index())]
    NoSuchMemory(MemoryId),
    #[error("site {} does not exist", .0.index())]
    NoSuchSite(SiteId),
    #[error("label {0} was never given out")]
    NoSuchLabel(Label),
    #[error("axis {0} does not exist")]
    NoSuchAxis(usize),
    #[error("a scope names source variable {} before it is declared", .0.index())]
    UndeclaredVariable(VariableId),

    #[error("register {} has the narrow type {ty}", .reg.index())]
    NarrowRegister { reg: Reg, ty: Scalar },
    #[error("constant {} is a variable too, or does not fit its type", .0.index())]
    MalformedConstant(Reg),
    #[error("constant {} is written", .0.index())]
    ConstantWritten(Reg),
    #[error("%{} is defined twice", .0.index())]
    DefinedTwice(Reg),
    #[error("%{} is read before it is defined", .0.index())]
    ReadBeforeDefinition(Reg),
    #[error("%{} is read outside the block that defines it", .0.index())]
    ReadOutOfScope(Reg),
    #[error("register {} should be a variable", .0.index())]
    NotAVariable(Reg),
    #[error("${} is written by something other than a copy", .0.index())]
    VariableAsResult(Reg),
    #[error("${} is read by something other than a copy to a temporary", .0.index())]
    VariableAsOperand(Reg),

    #[error("register {} is {found} where {expected} is expected", .reg.index())]
    WrongType { reg: Reg, found: Scalar, expected: Scalar },
    #[error("register {} is {found} where an integer is expected", .reg.index())]
    NotAnInteger { reg: Reg, found: Scalar },
    #[error("register {} comes from `{}`, which does not take {ty}", .to.index(), .op.name())]
    WrongOperation { to: Reg, op: Op, ty: Scalar },
    #[error("register {} combines values by `{}`, which cannot", .to.index(), .op.name())]
    WrongCombiner { to: Reg, op: Op },
    #[error("register {} is a bitcast from {from} to {ty}, which differ in size", .to.index())]
    WrongBitcast { to: Reg, from: Scalar, ty: Scalar },
    #[error("the spare operands for register {} do not repeat the first", .0.index())]
    SpareOperands(Reg),

    #[error("an exit leads to {0}, which does not enclose it")]
    StrayExit(Label),
    #[error("code follows an exit to {0}")]
    CodeAfterExit(Label),
    #[error("label {0} is borne twice")]
    RepeatedLabel(Label),

    #[error("memory {} is reset, but is not private", .0.index())]
    SharedMemoryReset(MemoryId),
    #[error("an access to memory {} moves {scalars} scalars", .memory.index())]
    AccessWidth { memory: MemoryId, scalars: usize },
    #[error("an access to memory {} still has subscripts", .0.index())]
    SubscriptsLeft(MemoryId),
    #[error("an instruction for host code is in a kernel: {0:?}")]
    HostInstruction(Inst),
    #[error("an instruction for the stepper is left: {0:?}")]
    StepperInstructionLeft(Inst),
}
