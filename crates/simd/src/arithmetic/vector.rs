//! The SIMD128 instructions for four lanes of 32 bits. A true `bool` is all ones.

use ir::Scalar::{Bool, F32, I32, U32};
use ir::{Op, Scalar};
use wasm::opcodes;
use wasm::scalar::Opcode;

/// The instructions that take every operand of `op` as a vector, if SIMD128 has them.
pub(super) fn vector_opcode(op: Op, ty: Scalar, to: Scalar) -> Option<Opcode> {
    match op {
        _ if op.is_move(ty, to) => Some(|code| code),
        Op::Select => Some(|code| code.v128_bitselect()),
        Op::Convert => conversion_opcode(ty, to),
        _ if ty == F32 => float_opcode(op),
        _ => integer_opcode(op, ty),
    }
}

/// A shift of a vector by one scalar count.
pub(super) fn shift_opcode(op: Op, ty: Scalar) -> Option<Opcode> {
    opcodes! { op;
        Op::Shl => i32x4_shl,
        Op::Shr if ty.is_signed() => i32x4_shr_s,
        Op::Shr => i32x4_shr_u,
    }
}

fn conversion_opcode(from: Scalar, to: Scalar) -> Option<Opcode> {
    opcodes! { (from, to);
        (I32, F32) => f32x4_convert_i32x4_s,
        (U32, F32) => f32x4_convert_i32x4_u,
        (F32, I32) => i32x4_trunc_sat_f32x4_s,
        (F32, U32) => i32x4_trunc_sat_f32x4_u,
        (Bool, I32 | U32) => i32x4_neg,
        (Bool, F32) => i32x4_neg f32x4_convert_i32x4_s,
    }
}

fn float_opcode(op: Op) -> Option<Opcode> {
    opcodes! { op;
        Op::Add => f32x4_add,
        Op::Sub => f32x4_sub,
        Op::Mul => f32x4_mul,
        Op::Div => f32x4_div,
        Op::Neg => f32x4_neg,
        Op::Abs => f32x4_abs,
        Op::Sqrt => f32x4_sqrt,
        Op::Floor => f32x4_floor,
        Op::Ceil => f32x4_ceil,
        Op::Trunc => f32x4_trunc,
        Op::Round => f32x4_nearest,
        Op::Eq => f32x4_eq,
        Op::Ne => f32x4_ne,
        Op::Lt => f32x4_lt,
        Op::Le => f32x4_le,
        Op::Gt => f32x4_gt,
        Op::Ge => f32x4_ge,
    }
}

fn integer_opcode(op: Op, ty: Scalar) -> Option<Opcode> {
    opcodes! { op;
        Op::Not => v128_not,
        Op::And => v128_and,
        Op::Or => v128_or,
        Op::Xor => v128_xor,
        Op::Add => i32x4_add,
        Op::Sub => i32x4_sub,
        Op::Mul => i32x4_mul,
        Op::Neg => i32x4_neg,
        Op::Abs if ty.is_signed() => i32x4_abs,
        Op::Min if ty.is_signed() => i32x4_min_s,
        Op::Min => i32x4_min_u,
        Op::Max if ty.is_signed() => i32x4_max_s,
        Op::Max => i32x4_max_u,
        Op::Eq => i32x4_eq,
        Op::Ne => i32x4_ne,
        Op::Lt if ty.is_signed() => i32x4_lt_s,
        Op::Lt => i32x4_lt_u,
        Op::Le if ty.is_signed() => i32x4_le_s,
        Op::Le => i32x4_le_u,
        Op::Gt if ty.is_signed() => i32x4_gt_s,
        Op::Gt => i32x4_gt_u,
        Op::Ge if ty.is_signed() => i32x4_ge_s,
        Op::Ge => i32x4_ge_u,
        Op::Popcount => i8x16_popcnt i16x8_extadd_pairwise_i8x16_u i32x4_extadd_pairwise_i16x8_u,
    }
}
