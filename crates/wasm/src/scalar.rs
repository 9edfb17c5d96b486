//! The wasm instructions for the IR's scalars. Nothing here knows of lanes.
//!
//! A `bool` is an `i32` that is 0 or 1.

use ir::Scalar::{Bool, F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
use ir::{Op, Scalar};
use wasm_encoder::{Ieee32, Ieee64, InstructionSink, MemArg, MemArgTarget, ValType};

/// Appends instructions that take their operands from the stack.
pub type Opcode = for<'a, 'b> fn(&'a mut InstructionSink<'b>) -> &'a mut InstructionSink<'b>;

/// A `match` that gives an `Option<Opcode>`. Each row lists methods of `InstructionSink`.
#[macro_export]
macro_rules! opcodes {
    ($key:expr; $($pattern:pat $(if $guard:expr)? => $($name:ident)*,)*) => {
        match $key {
            $($pattern $(if $guard)? => {
                Some((|code| code$(.$name())*) as $crate::scalar::Opcode)
            })*
            _ => None,
        }
    };
}

pub fn value_type(ty: Scalar) -> ValType {
    match ty.widened() {
        F32 => ValType::F32,
        F64 => ValType::F64,
        I64 | U64 => ValType::I64,
        _ => ValType::I32,
    }
}

/// The instructions that mean exactly what `op` does, for a first operand of type `ty` and a result
/// of type `to`. There are none where wasm would trap, or treat a NaN in another way.
pub fn scalar_opcode(op: Op, ty: Scalar, to: Scalar) -> Option<Opcode> {
    match (op, ty) {
        (Op::Copy, _) => Some(|code| code),
        (Op::Select, _) => Some(|code| code.select()),
        (Op::Convert, _) => conversion_opcode(ty, to),
        (Op::Bitcast, _) => bitcast_opcode(ty, to),
        (_, F32) => f32_opcode(op),
        (_, F64) => f64_opcode(op),
        (_, I64 | U64) => i64_opcode(op, ty),
        _ => i32_opcode(op, ty),
    }
}

fn conversion_opcode(from: Scalar, to: Scalar) -> Option<Opcode> {
    opcodes! { (from, to);
        (Bool | I32 | U32, I32 | U32) =>,
        (I64 | U64, I64 | U64) =>,
        (I32 | U32, Bool) => i32_eqz i32_eqz,
        (I64 | U64, I32 | U32) => i32_wrap_i64,
        (I32, I64 | U64) => i64_extend_i32_s,
        (Bool | U32, I64 | U64) => i64_extend_i32_u,
        (I32, F32) => f32_convert_i32_s,
        (Bool | U32, F32) => f32_convert_i32_u,
        (I32, F64) => f64_convert_i32_s,
        (Bool | U32, F64) => f64_convert_i32_u,
        (F32, I32) => i32_trunc_sat_f32_s,
        (F32, U32) => i32_trunc_sat_f32_u,
        (F64, I32) => i32_trunc_sat_f64_s,
        (F64, U32) => i32_trunc_sat_f64_u,
        (I64 | U64, Bool) => i64_eqz i32_eqz,
        (I64, F64) => f64_convert_i64_s,
        (U64, F64) => f64_convert_i64_u,
        (I64, F32) => f32_convert_i64_s,
        (U64, F32) => f32_convert_i64_u,
        (F64, I64) => i64_trunc_sat_f64_s,
        (F64, U64) => i64_trunc_sat_f64_u,
        (F32, F64) => f64_promote_f32,
        (F64, F32) => f32_demote_f64,
    }
}

fn bitcast_opcode(from: Scalar, to: Scalar) -> Option<Opcode> {
    opcodes! { (value_type(from), value_type(to));
        (from, to) if from == to =>,
        (ValType::F32, ValType::I32) => i32_reinterpret_f32,
        (ValType::I32, ValType::F32) => f32_reinterpret_i32,
        (ValType::F64, ValType::I64) => i64_reinterpret_f64,
        (ValType::I64, ValType::F64) => f64_reinterpret_i64,
    }
}

fn f32_opcode(op: Op) -> Option<Opcode> {
    opcodes! { op;
        Op::Add => f32_add,
        Op::Sub => f32_sub,
        Op::Mul => f32_mul,
        Op::Div => f32_div,
        Op::Neg => f32_neg,
        Op::Abs => f32_abs,
        Op::Sqrt => f32_sqrt,
        Op::Floor => f32_floor,
        Op::Eq => f32_eq,
        Op::Ne => f32_ne,
        Op::Lt => f32_lt,
        Op::Le => f32_le,
        Op::Gt => f32_gt,
        Op::Ge => f32_ge,
    }
}

fn f64_opcode(op: Op) -> Option<Opcode> {
    opcodes! { op;
        Op::Add => f64_add,
        Op::Sub => f64_sub,
        Op::Mul => f64_mul,
        Op::Div => f64_div,
        Op::Neg => f64_neg,
        Op::Abs => f64_abs,
        Op::Sqrt => f64_sqrt,
        Op::Floor => f64_floor,
        Op::Eq => f64_eq,
        Op::Ne => f64_ne,
        Op::Lt => f64_lt,
        Op::Le => f64_le,
        Op::Gt => f64_gt,
        Op::Ge => f64_ge,
    }
}

fn i64_opcode(op: Op, ty: Scalar) -> Option<Opcode> {
    opcodes! { op;
        Op::Add => i64_add,
        Op::Sub => i64_sub,
        Op::Mul => i64_mul,
        Op::And => i64_and,
        Op::Or => i64_or,
        Op::Xor => i64_xor,
        Op::Shl => i64_extend_i32_u i64_shl,
        Op::Shr if ty.is_signed() => i64_extend_i32_u i64_shr_s,
        Op::Shr => i64_extend_i32_u i64_shr_u,
        Op::Eq => i64_eq,
        Op::Ne => i64_ne,
        Op::Lt if ty.is_signed() => i64_lt_s,
        Op::Lt => i64_lt_u,
        Op::Le if ty.is_signed() => i64_le_s,
        Op::Le => i64_le_u,
        Op::Gt if ty.is_signed() => i64_gt_s,
        Op::Gt => i64_gt_u,
        Op::Ge if ty.is_signed() => i64_ge_s,
        Op::Ge => i64_ge_u,
    }
}

fn i32_opcode(op: Op, ty: Scalar) -> Option<Opcode> {
    opcodes! { op;
        Op::Not if ty == Bool => i32_eqz,
        Op::Add => i32_add,
        Op::Sub => i32_sub,
        Op::Mul => i32_mul,
        Op::And => i32_and,
        Op::Or => i32_or,
        Op::Xor => i32_xor,
        Op::Shl => i32_shl,
        Op::Shr if ty.is_signed() => i32_shr_s,
        Op::Shr => i32_shr_u,
        Op::Eq => i32_eq,
        Op::Ne => i32_ne,
        Op::Lt if ty.is_signed() => i32_lt_s,
        Op::Lt => i32_lt_u,
        Op::Le if ty.is_signed() => i32_le_s,
        Op::Le => i32_le_u,
        Op::Gt if ty.is_signed() => i32_gt_s,
        Op::Gt => i32_gt_u,
        Op::Ge if ty.is_signed() => i32_ge_s,
        Op::Ge => i32_ge_u,
        Op::Popcount => i32_popcnt,
        Op::LeadingZeros => i32_clz,
        Op::TrailingZeros => i32_ctz,
    }
}

/// Division of integers. Unlike the IR's, it traps on a zero divisor and on overflow.
pub fn trapping_division_opcode(op: Op, ty: Scalar) -> Option<Opcode> {
    opcodes! { (op, ty);
        (Op::Div, I32) => i32_div_s,
        (Op::Div, U32) => i32_div_u,
        (Op::Rem, I32) => i32_rem_s,
        (Op::Rem, U32) => i32_rem_u,
        (Op::Div, I64) => i64_div_s,
        (Op::Div, U64) => i64_div_u,
        (Op::Rem, I64) => i64_rem_s,
        (Op::Rem, U64) => i64_rem_u,
    }
}

pub fn constant(code: &mut InstructionSink, ty: Scalar, bits: u64) {
    match value_type(ty) {
        ValType::F32 => code.f32_const(Ieee32::new(bits as u32)),
        ValType::F64 => code.f64_const(Ieee64::new(bits)),
        ValType::I64 => code.i64_const(bits as i64),
        _ => code.i32_const(bits as i32),
    };
}

/// Turns the `ty` on the stack into an `i64` of its register bits, as [`Op::eval`] takes them.
pub fn to_bits(code: &mut InstructionSink, ty: Scalar) {
    match value_type(ty) {
        ValType::F32 => code.i32_reinterpret_f32().i64_extend_i32_u(),
        ValType::F64 => code.i64_reinterpret_f64(),
        ValType::I32 => code.i64_extend_i32_u(),
        _ => code,
    };
}

/// The reverse of [`to_bits`].
pub fn from_bits(code: &mut InstructionSink, ty: Scalar) {
    match value_type(ty) {
        ValType::F32 => code.i32_wrap_i64().f32_reinterpret_i32(),
        ValType::F64 => code.f64_reinterpret_i64(),
        ValType::I32 => code.i32_wrap_i64(),
        _ => code,
    };
}

/// The place `offset` bytes past the address on the stack, aligned or not.
pub fn at(offset: u32) -> MemArg {
    MemArg { offset: offset.into(), align: 0, target: MemArgTarget::Memory(0), ordering: None }
}

/// The same for an atomic access, which must be aligned to its size.
pub fn atomically_at(offset: u32, bytes: u32) -> MemArg {
    MemArg { align: bytes.ilog2(), ..at(offset) }
}

/// An `f16` arrives as its bits in an `i32`, for the caller to unpack.
pub fn load(code: &mut InstructionSink, scalar: Scalar, place: MemArg) {
    match scalar {
        Bool => code.i32_load8_u(place).i32_eqz().i32_eqz(),
        U8 => code.i32_load8_u(place),
        I8 => code.i32_load8_s(place),
        U16 | F16 => code.i32_load16_u(place),
        I16 => code.i32_load16_s(place),
        I32 | U32 => code.i32_load(place),
        I64 | U64 => code.i64_load(place),
        F32 => code.f32_load(place),
        F64 => code.f64_load(place),
    };
}

/// An `f16` must already be packed into an `i32`.
pub fn store(code: &mut InstructionSink, scalar: Scalar, place: MemArg) {
    match scalar {
        Bool | I8 | U8 => code.i32_store8(place),
        I16 | U16 | F16 => code.i32_store16(place),
        I32 | U32 => code.i32_store(place),
        I64 | U64 => code.i64_store(place),
        F32 => code.f32_store(place),
        F64 => code.f64_store(place),
    };
}
