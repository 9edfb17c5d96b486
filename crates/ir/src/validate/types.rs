//! The types that each instruction and operation takes and gives.

use super::Invalid;
use crate::Scalar::{self, Bool, F32, I32, U32};
use crate::{AtomicOp, Builtin, Collective, Inst, Kernel, Op, Reg, Stmt};

/// The registers of `stmt` must exist.
pub(super) fn check(kernel: &Kernel, stmt: &Stmt) -> Result<(), Invalid> {
    let checker = TypeChecker { kernel };
    match stmt {
        Stmt::Inst(inst, _) => checker.inst(inst),
        Stmt::If { condition, .. } => checker.expect(&[*condition], Bool),
        Stmt::Block { .. } | Stmt::Loop { .. } | Stmt::Exit(_) => Ok(()),
    }
}

/// Whether the first operand of `op` may be a `ty`.
fn takes(op: Op, ty: Scalar) -> bool {
    match op {
        Op::Copy | Op::Convert | Op::Bitcast | Op::Select => true,
        Op::Eq | Op::Ne | Op::Lt | Op::Le | Op::Gt | Op::Ge => true,
        Op::Neg | Op::Abs | Op::Min | Op::Max => ty != Bool,
        Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Rem => ty != Bool,
        Op::Not | Op::And | Op::Or | Op::Xor => !ty.is_float(),
        Op::Shl | Op::Shr => ty.is_integer(),
        Op::Popcount | Op::LeadingZeros | Op::TrailingZeros | Op::ReverseBits => ty.is_integer(),
        Op::PackHalf => ty == F32,
        Op::UnpackHalf => ty == U32,
        Op::Floor | Op::Ceil | Op::Trunc | Op::Round | Op::Ldexp | Op::Exponent => ty.is_float(),
        Op::Sqrt | Op::Cbrt | Op::Fma | Op::Pow => ty.is_float(),
        Op::Sin | Op::Cos | Op::Tan | Op::Asin | Op::Acos | Op::Atan | Op::Atan2 => ty.is_float(),
        Op::Sinh | Op::Cosh | Op::Tanh | Op::Asinh | Op::Acosh | Op::Atanh => ty.is_float(),
        Op::Exp | Op::Exp2 | Op::Expm1 | Op::Log | Op::Log2 | Op::Log1p => ty.is_float(),
        Op::Erf | Op::Erfc | Op::Lgamma | Op::Tgamma => ty.is_float(),
    }
}

struct TypeChecker<'a> {
    kernel: &'a Kernel,
}

impl TypeChecker<'_> {
    fn expect(&self, regs: &[Reg], expected: Scalar) -> Result<(), Invalid> {
        for &reg in regs {
            let found = self.kernel.ty(reg);
            if found != expected {
                return Err(Invalid::WrongType { reg, found, expected });
            }
        }
        Ok(())
    }

    fn expect_integer(&self, reg: Reg) -> Result<(), Invalid> {
        let found = self.kernel.ty(reg);
        if found.is_integer() { Ok(()) } else { Err(Invalid::NotAnInteger { reg, found }) }
    }

    fn inst(&self, inst: &Inst) -> Result<(), Invalid> {
        if let Some(address) = inst.address() {
            self.expect(&[address.offset], U32)?;
            self.expect(address.memory.pointer().as_slice(), U32)?;
            for subscript in &address.subscripts {
                self.expect_integer(subscript.index)?;
            }
        }
        match *inst {
            Inst::Compute { to, op, args } => self.compute(to, op, args),
            Inst::Builtin { to, builtin } => match builtin {
                Builtin::LaneId(axis @ 3..)
                | Builtin::WorkgroupId(axis @ 3..)
                | Builtin::WorkgroupCount(axis @ 3..) => Err(Invalid::NoSuchAxis(axis)),
                _ => self.expect(&[to], U32),
            },
            Inst::Load { to: ref regs, scalar, .. }
            | Inst::Store { values: ref regs, scalar, .. } => self.expect(regs, scalar.widened()),
            Inst::Atomic { to, op, value, expected, .. } => {
                self.expect(&[value, expected], self.kernel.ty(to))?;
                match op {
                    AtomicOp::Update(combiner) => self.combiner(to, combiner),
                    _ => Ok(()),
                }
            }
            Inst::Collective { to, op, value, lane } => {
                self.expect(&[value], self.kernel.ty(to))?;
                match op {
                    Collective::Reduce(combiner)
                    | Collective::InclusiveScan(combiner)
                    | Collective::ExclusiveScan(combiner) => self.combiner(to, combiner),
                    Collective::Shuffle => self.expect(&[lane], U32),
                    Collective::First => Ok(()),
                }
            }
            Inst::SubgroupBarrier { party } => self.expect_integer(party),
            Inst::Require { holds, .. } => self.expect(&[holds], Bool),
            Inst::Launch { ref workgroups, .. } => self.expect(workgroups, U32),
            Inst::Forget { .. }
            | Inst::Reset(_)
            | Inst::Barrier(_)
            | Inst::Fence { .. }
            | Inst::Print { .. }
            | Inst::Call { .. }
            | Inst::Step(_)
            | Inst::Note { .. } => Ok(()),
        }
    }

    fn compute(&self, to: Reg, op: Op, args: [Reg; 3]) -> Result<(), Invalid> {
        let [first, second, third] = args;
        let ty = self.kernel.ty(first);
        if !takes(op, ty) {
            return Err(Invalid::WrongOperation { to, op, ty });
        }
        let (operands, spare) = args.split_at(op.arity());
        if spare.iter().any(|&arg| arg != first) {
            return Err(Invalid::SpareOperands(to));
        }
        match op {
            Op::Shl | Op::Shr => self.expect(&[second], U32)?,
            Op::Ldexp => self.expect(&[second], I32)?,
            Op::Select => {
                self.expect(&[second], ty)?;
                self.expect(&[third], Bool)?;
            }
            _ => self.expect(operands, ty)?,
        }
        let result_ty = self.kernel.ty(to);
        match op {
            Op::Bitcast if ty.size() != result_ty.size() => {
                Err(Invalid::WrongBitcast { to, from: ty, ty: result_ty })
            }
            Op::Convert | Op::Bitcast => Ok(()),
            Op::PackHalf => self.expect(&[to], U32),
            Op::UnpackHalf => self.expect(&[to], F32),
            Op::Exponent => self.expect(&[to], I32),
            _ if op.is_comparison() => self.expect(&[to], Bool),
            _ => self.expect(&[to], ty),
        }
    }

    /// The operation with which an atomic or a collective makes one value of two.
    fn combiner(&self, to: Reg, op: Op) -> Result<(), Invalid> {
        let combines = matches!(
            op,
            Op::Add | Op::Sub | Op::Mul | Op::Min | Op::Max | Op::And | Op::Or | Op::Xor
        );
        if !combines {
            return Err(Invalid::WrongCombiner { to, op });
        }
        let ty = self.kernel.ty(to);
        if takes(op, ty) { Ok(()) } else { Err(Invalid::WrongOperation { to, op, ty }) }
    }
}
