//! Operations, as vector instructions where SIMD128 has them and lane by lane where it does not.

use super::emitter::{Emitter, Home, value_type};
use super::memory::at;
use super::operation_code;
use ir::Scalar::{Bool, F32, F64, I32, I64, U32, U64};
use ir::{Collective, Op, Reg, Scalar};
use wasm_encoder::{InstructionSink, ValType};

/// Appends instructions that take their operands from the stack.
type Opcode = for<'a, 'b> fn(&'a mut InstructionSink<'b>) -> &'a mut InstructionSink<'b>;

#[derive(Clone, Copy)]
pub enum Operand {
    Lane(Reg, u32),
    Local(u32),
}

macro_rules! opcodes {
    ($key:expr; $($pattern:pat => $($name:ident)*,)*) => {
        match $key { $($pattern => Some((|code| code$(.$name())*) as Opcode),)* _ => None }
    };
}

fn vector_opcode(op: Op, ty: Scalar, to: Scalar) -> Option<Opcode> {
    use Op::*;
    if op.is_move(ty, to) {
        return Some(|code| code);
    }
    opcodes! { (op, ty, to);
        (Select, ..) => v128_bitselect, (Not, ..) => v128_not, (And, ..) => v128_and, (Or, ..) => v128_or, (Xor, ..) => v128_xor,
        (Convert, I32, F32) => f32x4_convert_i32x4_s, (Convert, U32, F32) => f32x4_convert_i32x4_u,
        (Convert, F32, I32) => i32x4_trunc_sat_f32x4_s, (Convert, F32, U32) => i32x4_trunc_sat_f32x4_u,
        (Convert, Bool, I32 | U32) => i32x4_neg, (Convert, Bool, F32) => i32x4_neg f32x4_convert_i32x4_s,
        (Add, F32, _) => f32x4_add, (Sub, F32, _) => f32x4_sub, (Mul, F32, _) => f32x4_mul, (Div, F32, _) => f32x4_div,
        (Neg, F32, _) => f32x4_neg, (Abs, F32, _) => f32x4_abs, (Sqrt, ..) => f32x4_sqrt,
        (Floor, ..) => f32x4_floor, (Ceil, ..) => f32x4_ceil, (Trunc, ..) => f32x4_trunc, (Round, ..) => f32x4_nearest,
        (Eq, F32, _) => f32x4_eq, (Ne, F32, _) => f32x4_ne, (Lt, F32, _) => f32x4_lt, (Le, F32, _) => f32x4_le,
        (Gt, F32, _) => f32x4_gt, (Ge, F32, _) => f32x4_ge,
        (Add, ..) => i32x4_add, (Sub, ..) => i32x4_sub, (Mul, ..) => i32x4_mul, (Neg, ..) => i32x4_neg, (Abs, I32, _) => i32x4_abs,
        (Eq, ..) => i32x4_eq, (Ne, ..) => i32x4_ne,
        (Min, I32, _) => i32x4_min_s, (Max, I32, _) => i32x4_max_s, (Min, U32, _) => i32x4_min_u, (Max, U32, _) => i32x4_max_u,
        (Lt, I32, _) => i32x4_lt_s, (Le, I32, _) => i32x4_le_s, (Gt, I32, _) => i32x4_gt_s, (Ge, I32, _) => i32x4_ge_s,
        (Lt, ..) => i32x4_lt_u, (Le, ..) => i32x4_le_u, (Gt, ..) => i32x4_gt_u, (Ge, ..) => i32x4_ge_u,
        (Popcount, ..) => i8x16_popcnt i16x8_extadd_pairwise_i8x16_u i32x4_extadd_pairwise_i16x8_u,
    }
}

fn scalar_opcode(op: Op, ty: Scalar, to: Scalar) -> Option<Opcode> {
    use Op::*;
    opcodes! { (op, ty, to);
        (Copy, ..) | (Convert | Bitcast, Bool | I32 | U32, I32 | U32) | (Convert | Bitcast, I64 | U64, I64 | U64) =>,
        (Select, ..) => select,
        (Bitcast, F32, _) => i32_reinterpret_f32, (Bitcast, _, F32) => f32_reinterpret_i32,
        (Bitcast, F64, _) => i64_reinterpret_f64, (Bitcast, _, F64) => f64_reinterpret_i64,
        (Convert, I32 | U32, Bool) => i32_eqz i32_eqz, (Convert, I64 | U64, I32 | U32) => i32_wrap_i64,
        (Convert, I32, I64 | U64) => i64_extend_i32_s, (Convert, Bool | U32, I64 | U64) => i64_extend_i32_u,
        (Convert, I32, F32) => f32_convert_i32_s, (Convert, Bool | U32, F32) => f32_convert_i32_u,
        (Convert, I32, F64) => f64_convert_i32_s, (Convert, Bool | U32, F64) => f64_convert_i32_u,
        (Convert, F32, I32) => i32_trunc_sat_f32_s, (Convert, F32, U32) => i32_trunc_sat_f32_u, (Convert, F64, I32) => i32_trunc_sat_f64_s,
        (Convert, F32, F64) => f64_promote_f32, (Convert, F64, F32) => f32_demote_f64,
        (Not, Bool, _) => i32_eqz,
        (Add, F32, _) => f32_add, (Sub, F32, _) => f32_sub, (Mul, F32, _) => f32_mul, (Div, F32, _) => f32_div,
        (Neg, F32, _) => f32_neg, (Abs, F32, _) => f32_abs, (Sqrt, F32, _) => f32_sqrt, (Floor, F32, _) => f32_floor,
        (Eq, F32, _) => f32_eq, (Ne, F32, _) => f32_ne, (Lt, F32, _) => f32_lt, (Le, F32, _) => f32_le, (Gt, F32, _) => f32_gt, (Ge, F32, _) => f32_ge,
        (Add, F64, _) => f64_add, (Sub, F64, _) => f64_sub, (Mul, F64, _) => f64_mul, (Div, F64, _) => f64_div,
        (Neg, F64, _) => f64_neg, (Abs, F64, _) => f64_abs, (Sqrt, F64, _) => f64_sqrt,
        (Eq, F64, _) => f64_eq, (Ne, F64, _) => f64_ne, (Lt, F64, _) => f64_lt, (Le, F64, _) => f64_le, (Gt, F64, _) => f64_gt, (Ge, F64, _) => f64_ge,
        (Add, I64 | U64, _) => i64_add, (Sub, I64 | U64, _) => i64_sub, (Mul, I64 | U64, _) => i64_mul,
        (And, I64 | U64, _) => i64_and, (Or, I64 | U64, _) => i64_or, (Xor, I64 | U64, _) => i64_xor,
        (Shl, I64 | U64, _) => i64_extend_i32_u i64_shl, (Shr, I64, _) => i64_extend_i32_u i64_shr_s, (Shr, U64, _) => i64_extend_i32_u i64_shr_u,
        (Eq, I64 | U64, _) => i64_eq, (Ne, I64 | U64, _) => i64_ne,
        (Lt, I64, _) => i64_lt_s, (Le, I64, _) => i64_le_s, (Gt, I64, _) => i64_gt_s, (Ge, I64, _) => i64_ge_s,
        (Lt, U64, _) => i64_lt_u, (Le, U64, _) => i64_le_u, (Gt, U64, _) => i64_gt_u, (Ge, U64, _) => i64_ge_u,
        (Add, ..) => i32_add, (Sub, ..) => i32_sub, (Mul, ..) => i32_mul, (And, ..) => i32_and, (Or, ..) => i32_or, (Xor, ..) => i32_xor,
        (Shl, ..) => i32_shl, (Shr, I32, _) => i32_shr_s, (Shr, ..) => i32_shr_u, (Eq, ..) => i32_eq, (Ne, ..) => i32_ne,
        (Lt, I32, _) => i32_lt_s, (Le, I32, _) => i32_le_s, (Gt, I32, _) => i32_gt_s, (Ge, I32, _) => i32_ge_s,
        (Lt, ..) => i32_lt_u, (Le, ..) => i32_le_u, (Gt, ..) => i32_gt_u, (Ge, ..) => i32_ge_u,
        (Popcount, I32 | U32, _) => i32_popcnt, (LeadingZeros, I32 | U32, _) => i32_clz, (TrailingZeros, I32 | U32, _) => i32_ctz,
    }
}

impl Emitter<'_> {
    pub fn compute(&mut self, to: Reg, op: Op, args: [Reg; 3]) {
        let (ty, result) = (self.kernel.ty(args[0]), self.kernel.ty(to));
        let push_all =
            |e: &mut Self, regs: &[Reg], k: u32| regs.iter().for_each(|&reg| e.push_vector(reg, k));
        let [a, b, _] = args;
        match (op, vector_opcode(op, ty, result)) {
            _ if !matches!(self.home(to), Home::Vectors(_)) || ty.size() == 8 => {}
            (_, Some(opcode)) => {
                return self.define_vectors(to, |e, k| {
                    push_all(e, &args[..op.arity()], k);
                    opcode(&mut e.code());
                });
            }
            (Op::Shl | Op::Shr, _) if self.stride(b) == Some(0) => {
                let opcode = opcodes! { (op, ty); (Op::Shl, _) => i32x4_shl, (_, I32) => i32x4_shr_s, (_, U32) => i32x4_shr_u, };
                return self.define_vectors(to, |e, k| {
                    e.push_vector(a, k);
                    e.push_lane(b, 0);
                    opcode.inspect(|opcode| _ = opcode(&mut e.code()));
                });
            }
            (Op::Convert, _) if result == Bool => {
                return self.define_vectors(to, |e, k| {
                    e.push_vector(a, k);
                    let mut code = e.code();
                    if ty == F32 {
                        code.v128_const(0).f32x4_ne()
                    } else {
                        code.v128_const(0).i32x4_ne()
                    };
                });
            }
            (Op::Min | Op::Max, _) if ty == F32 => {
                return self.define_vectors(to, |e, k| {
                    push_all(e, &[a, b], k);
                    let mut code = e.code();
                    if op == Op::Min {
                        code.f32x4_pmin()
                    } else {
                        code.f32x4_pmax()
                    };
                    push_all(e, &[b, a, a], k);
                    e.code().f32x4_eq().v128_bitselect();
                });
            }
            _ => {}
        }
        self.define_lanes(to, |e, lane| {
            e.scalar(op, ty, result, args.map(|arg| Operand::Lane(arg, lane)))
        });
    }

    pub fn push(&mut self, operand: Operand) {
        match operand {
            Operand::Lane(reg, lane) => self.push_lane(reg, lane),
            Operand::Local(local) => _ = self.code().local_get(local),
        }
    }

    /// Pushes the result of `op` on scalars.
    pub fn scalar(&mut self, op: Op, ty: Scalar, to: Scalar, operands: [Operand; 3]) {
        let [a, b, _] = operands;
        let divisor = if let Operand::Lane(reg, _) = b { self.kernel.constant(reg) } else { None };
        if let Some(opcode) = scalar_opcode(op, ty, to) {
            operands[..op.arity()].iter().for_each(|&operand| self.push(operand));
            opcode(&mut self.code());
        } else if matches!(op, Op::Min | Op::Max) && !ty.is_float() {
            [a, b].into_iter().for_each(|operand| self.push(operand));
            self.scalar(if op == Op::Min { Op::Lt } else { Op::Gt }, ty, Bool, operands);
            self.code().select();
        } else if matches!(op, Op::Neg | Op::Not) && matches!(ty, I32 | U32) {
            self.code().i32_const(if op == Op::Neg { 0 } else { -1 });
            self.push(a);
            self.code().i32_sub();
        } else if let Some(opcode) = opcodes! { (op, ty); (Op::Div, I32) => i32_div_s, (Op::Div, U32) => i32_div_u, (Op::Rem, I32) => i32_rem_s, (Op::Rem, U32) => i32_rem_u, }
        {
            [a, b].into_iter().for_each(|operand| self.push(operand));
            if divisor.is_none_or(|divisor| divisor == 0 || divisor == U32.mask()) {
                // Where wasm would trap, dividing by 1 gives the IR's answer.
                self.code().i32_const(1);
                self.push(b);
                if ty == I32 {
                    self.code().i32_const(0);
                    self.push(a);
                    self.code().i32_const(i32::MIN).i32_xor();
                    self.push(b);
                    self.code().i32_const(-1).i32_xor().i32_or().select();
                }
                self.code().select();
            }
            opcode(&mut self.code());
        } else {
            self.call_evaluate(op, ty, to, operands);
        }
    }

    pub fn call_evaluate(&mut self, op: Op, ty: Scalar, to: Scalar, operands: [Operand; 3]) {
        self.code().i32_const(operation_code(op, ty, to));
        for operand in operands {
            self.push(operand);
            match value_type(if let Operand::Lane(reg, _) = operand {
                self.kernel.ty(reg)
            } else {
                ty
            }) {
                ValType::F32 => _ = self.code().i32_reinterpret_f32().i64_extend_i32_u(),
                ValType::F64 => _ = self.code().i64_reinterpret_f64(),
                ValType::I32 => _ = self.code().i64_extend_i32_u(),
                _ => {}
            }
        }
        match (self.code().call(0), value_type(to)) {
            (code, ValType::F32) => _ = code.i32_wrap_i64().f32_reinterpret_i32(),
            (code, ValType::F64) => _ = code.f64_reinterpret_i64(),
            (code, ValType::I32) => _ = code.i32_wrap_i64(),
            _ => {}
        }
    }

    /// A chunk is one subgroup in any kernel that has these.
    pub fn collective(&mut self, to: Reg, op: Collective, value: Reg, wanted: Reg) {
        let (ty, lanes) = (self.kernel.ty(to), self.lanes);
        let total = self.scratch(value_type(ty), 0);
        // Replaces the total with what is on the stack, if the lane is active.
        let keep = |e: &mut Self, lane: u32| {
            if !e.is_full {
                e.code().local_get(total);
                e.push_is_active(lane);
                e.code().select();
            }
            e.code().local_set(total);
        };
        let accumulate = |e: &mut Self, combine: Op, lane: u32| {
            e.scalar(
                combine,
                ty,
                ty,
                [Operand::Local(total), Operand::Lane(value, lane), Operand::Local(total)],
            );
            keep(e, lane);
        };
        let push_total = |e: &mut Self, _| _ = e.code().local_get(total);
        if let Collective::Reduce(combine)
        | Collective::InclusiveScan(combine)
        | Collective::ExclusiveScan(combine) = op
        {
            self.push_constant(ty, combine.identity(ty));
            self.code().local_set(total);
        }
        match op {
            Collective::First => {
                for lane in
                    (0..if self.is_full || self.stride(value) == Some(0) { 1 } else { lanes }).rev()
                {
                    self.push_lane(value, lane);
                    if self.stride(value) == Some(0) {
                        _ = self.code().local_set(total)
                    } else {
                        keep(self, lane)
                    }
                }
                self.define_lanes(to, push_total);
            }
            Collective::Reduce(combine) => {
                (0..lanes).for_each(|lane| accumulate(self, combine, lane));
                self.define_lanes(to, push_total);
            }
            Collective::InclusiveScan(combine) => self.define_lanes(to, |e, lane| {
                accumulate(e, combine, lane);
                push_total(e, lane);
            }),
            Collective::ExclusiveScan(combine) => self.define_lanes(to, |e, lane| {
                push_total(e, lane);
                accumulate(e, combine, lane);
            }),
            Collective::Shuffle => {
                let (size, is_packed) = (ty.size().max(4), ty.size() == 4);
                for lane in (0..lanes).step_by(if is_packed { 4 } else { 1 }) {
                    let place = at(self.exchange + lane * size);
                    self.code().i32_const(0);
                    self.add_area();
                    if is_packed {
                        self.push_vector(value, lane / 4);
                        self.code().v128_store(place);
                    } else {
                        self.push_lane(value, lane);
                        self.store_scalar(ty, place);
                    }
                }
                self.define_lanes(to, |e, lane| {
                    e.push_lane(wanted, lane);
                    e.code()
                        .i32_const(lanes as i32 - 1)
                        .i32_and()
                        .i32_const(size.ilog2() as i32)
                        .i32_shl();
                    e.add_area();
                    e.load_scalar(ty, at(e.exchange));
                });
            }
        }
    }
}
