//! Operations, a whole register at a time.

use super::computing_lanes;
use crate::Workgroup;
use ir::{Kernel, Op, Reg, Scalar};

pub(super) fn compute(group: &mut Workgroup, kernel: &Kernel, to: Reg, op: Op, args: [Reg; 3]) {
    let lanes = computing_lanes(group, kernel);
    let mut register = std::mem::take(&mut group.registers[to.index()]);
    let results = &mut register[lanes.clone()];
    let operands = args.map(|arg| &group.register(arg)[lanes.clone()]);
    let ty = kernel.ty(args[0]);
    let result_ty = kernel.ty(to);

    if kernel.is_variable(to) && group.active.len() < lanes.len() {
        // Only a copy writes a variable, and idle lanes keep their value.
        for lane in group.lanes() {
            results[lane - lanes.start] = operands[0][lane - lanes.start];
        }
    } else if op.is_move(ty, result_ty) {
        results.copy_from_slice(operands[0]);
    } else if op == Op::Convert && ty.is_integer() && result_ty.is_integer() {
        let spare_bits = if ty.is_signed() { 64 - ty.bits() } else { 0 };
        let mask = result_ty.mask();
        let extend = |[bits, ..]: [u64; 3]| ((bits << spare_bits) as i64 >> spare_bits) as u64;
        in_each_lane(results, operands, |values| extend(values) & mask);
    } else {
        evaluate(results, operands, op, ty, result_ty);
    }
    group.registers[to.index()] = register;
}

#[inline(always)]
fn in_each_lane(results: &mut [u64], operands: [&[u64]; 3], apply: impl Fn([u64; 3]) -> u64) {
    let [firsts, seconds, thirds] = operands;
    let lanes = results.iter_mut().zip(firsts).zip(seconds).zip(thirds);
    for (((result, &first), &second), &third) in lanes {
        *result = apply([first, second, third]);
    }
}

/// Common operations each get a loop of their own, in which [`Op::eval`] folds down to one machine
/// instruction.
fn evaluate(results: &mut [u64], operands: [&[u64]; 3], op: Op, ty: Scalar, to: Scalar) {
    macro_rules! specialised {
        ($($ty:ident: $($op:ident)*;)*) => {
            match (ty, op) {
                $($((Scalar::$ty, Op::$op) => {
                    in_each_lane(results, operands, |values| Op::$op.eval(Scalar::$ty, to, values))
                })*)*
                (_, Op::Select) => {
                    in_each_lane(results, operands, |values| Op::Select.eval(ty, ty, values))
                }
                _ => in_each_lane(results, operands, |values| op.eval(ty, to, values)),
            }
        };
    }
    specialised! {
        U32: Add Sub Mul Div Rem And Or Xor Shl Shr Eq Ne Lt Le Gt Ge;
        I32: Add Sub Mul Min Max And Eq Ne Lt Le Gt Ge;
        U64: Add Sub Mul Shl Eq Ne Lt Le Gt Ge;
        F32: Add Sub Mul Div Lt Le Gt;
        Bool: Not And Or;
    }
}
