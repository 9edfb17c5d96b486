//! WGSL's numeric and bit built-ins, by the formulas of its specification.

use super::lower::{Lowered, Lowerer, Value};
use super::types::matrix;
use base::finding::Finding;
use ir::{Builder, Field, Op, Record, Reg, Scalar, Type};
use naga::MathFunction as M;
use std::f64::consts::PI;

impl Lowerer<'_> {
    /// `ty` is the first operand's type.
    pub fn math(&mut self, function: M, ty: &Type, operands: &[Vec<Reg>]) -> Lowered<Value> {
        let (b, scalar) = (&mut self.builder, ty.scalar());
        let (x, y) = (&operands[0][..], &operands[operands.len().min(2) - 1][..]);
        if let Some((scalar, regs)) = packing(b, function, x, y) {
            return Ok(Value::Plain(Type::vector(scalar, regs.len()), regs));
        }
        let regs = match function {
            M::Dot => vec![b.dot(x, y)],
            M::Cross => b.cross(x, y),
            M::Length => vec![b.length(x)],
            M::Distance => vec![b.distance(x, y)],
            M::Normalize => b.normalize(x),
            M::FaceForward => {
                let cosine = b.dot(y, &operands[2]);
                let facing = b.with(Op::Lt, cosine, 0);
                let turn = |&component: &Reg| {
                    let flipped = b.unary(Op::Neg, component);
                    b.select(facing, component, flipped)
                };
                x.iter().map(turn).collect()
            }
            M::Reflect => {
                let cosine = b.dot(y, x);
                let twice = b.with(Op::Mul, cosine, 2);
                let along = b.zip(Op::Mul, &[twice], y);
                b.zip(Op::Sub, x, &along)
            }
            M::Refract => refract(b, x, y, operands[2][0]),
            M::Determinant => vec![determinant(b, x)],
            M::Transpose => {
                let columns = ty.elements().map_or(1, |(_, len, _)| len as usize);
                let rows = x.len() / columns;
                let regs =
                    (0..rows).flat_map(|row| x[row..].iter().step_by(rows).copied()).collect();
                return Ok(Value::Plain(matrix(scalar, rows, columns), regs));
            }
            M::Modf => {
                let whole: Vec<Reg> = x.iter().map(|&value| b.unary(Op::Trunc, value)).collect();
                return Ok(pair(ty, b.zip(Op::Sub, x, &whole), "whole", ty.clone(), whole));
            }
            M::Frexp => {
                let (fractions, exponents) = x.iter().map(|&value| b.frexp(value)).unzip();
                return Ok(pair(
                    ty,
                    fractions,
                    "exp",
                    Type::vector(Scalar::I32, x.len()),
                    exponents,
                ));
            }
            _ => {
                let component = |i: usize| {
                    operands.iter().map(|operand| operand[i % operand.len()]).collect::<Vec<_>>()
                };
                let regs: Option<Vec<Reg>> =
                    (0..x.len()).map(|i| componentwise(b, function, &component(i))).collect();
                regs.ok_or_else(|| Finding::error(b.span, "WGSL has no such function."))?
            }
        };
        Ok(self.vector(scalar, regs))
    }
}

fn componentwise(b: &mut Builder, function: M, args: &[Reg]) -> Option<Reg> {
    let (x, ty) = (args[0], b.ty(args[0]));
    Some(match function {
        M::Clamp => b.clamp(x, args[1], args[2]),
        M::Saturate => b.clamp_to(x, 0.0, 1.0),
        M::Radians => b.with(Op::Mul, x, PI / 180.0),
        M::Degrees => b.with(Op::Mul, x, 180.0 / PI),
        M::Fract => b.fract(x),
        M::Sign => b.sign(x),
        M::Fma => b.multiply_add(x, args[1], args[2]),
        M::Mix => b.mix(x, args[1], args[2]),
        M::Step => b.threshold(x, args[1]),
        M::SmoothStep => b.smoothstep(x, args[1], args[2]),
        M::InverseSqrt => b.inverse_sqrt(x),
        M::QuantizeToF16 => b.convert(x, Scalar::F16),
        M::FirstTrailingBit => {
            let (position, is_zero, none) =
                (b.unary(Op::TrailingZeros, x), b.with(Op::Eq, x, 0), b.like(x, -1.0));
            b.select(is_zero, none, position)
        }
        M::FirstLeadingBit => {
            let sign = if ty.is_signed() { b.with(Op::Shr, x, 31) } else { b.u32(0) };
            let unlike_sign = b.binary(Op::Xor, x, sign);
            let zeros = b.unary(Op::LeadingZeros, unlike_sign);
            b.from(Op::Sub, 31.0, zeros)
        }
        M::ExtractBits => {
            let field = BitField::new(b, args[1], args[2]);
            let raised = b.binary(Op::Shl, x, field.above);
            let (lowered, zero) = (b.binary(Op::Shr, raised, field.outside), b.like(x, 0.0));
            b.select(field.is_empty, zero, lowered)
        }
        M::InsertBits => {
            let (field, ones) = (BitField::new(b, args[2], args[3]), b.u32(u32::MAX));
            let low = b.binary(Op::Shr, ones, field.outside);
            let mask = b.binary(Op::Shl, low, field.offset);
            let (mask, placed) = (b.convert(mask, ty), b.binary(Op::Shl, args[1], field.offset));
            let keep = b.unary(Op::Not, mask);
            let parts = b.zip(Op::And, &[x, placed], &[keep, mask]);
            let merged = b.fold(Op::Or, &parts);
            b.select(field.is_empty, x, merged)
        }
        M::CountOneBits => b.unary(Op::Popcount, x),
        M::CountLeadingZeros => b.unary(Op::LeadingZeros, x),
        M::CountTrailingZeros => b.unary(Op::TrailingZeros, x),
        // The rest have the same name in the IR.
        _ => {
            let name = format!("{function:?}").to_lowercase();
            b.compute(*Op::ALL.iter().find(|op| op.name() == name)?, ty, args)
        }
    })
}

/// A range of bits, cut to fit 32.
struct BitField {
    offset: Reg,
    above: Reg,
    outside: Reg,
    is_empty: Reg,
}

impl BitField {
    fn new(b: &mut Builder, offset: Reg, count: Reg) -> BitField {
        let offset = b.with(Op::Min, offset, 32);
        let room = b.from(Op::Sub, 32.0, offset);
        let count = b.binary(Op::Min, count, room);
        BitField {
            offset,
            above: b.binary(Op::Sub, room, count),
            outside: b.from(Op::Sub, 32.0, count),
            is_empty: b.with(Op::Eq, count, 0),
        }
    }
}

/// The functions that pack narrow components into a `u32`, or unpack them.
fn packing(b: &mut Builder, function: M, x: &[Reg], y: &[Reg]) -> Option<(Scalar, Vec<Reg>)> {
    let narrow = match function {
        M::Pack4x8snorm
        | M::Unpack4x8snorm
        | M::Pack4xI8
        | M::Pack4xI8Clamp
        | M::Unpack4xI8
        | M::Dot4I8Packed => Scalar::I8,
        M::Pack4x8unorm
        | M::Unpack4x8unorm
        | M::Pack4xU8
        | M::Pack4xU8Clamp
        | M::Unpack4xU8
        | M::Dot4U8Packed => Scalar::U8,
        M::Pack2x16snorm | M::Unpack2x16snorm => Scalar::I16,
        M::Pack2x16unorm | M::Unpack2x16unorm => Scalar::U16,
        M::Pack2x16float | M::Unpack2x16float => Scalar::F16,
        _ => return None,
    };
    let (least, most) = (narrow.range().0 as f64, narrow.range().1 as f64);
    let floor = if narrow.is_signed() { -1.0 } else { 0.0 };
    let is_normalised = format!("{function:?}").ends_with("norm");
    if x.len() > 1 {
        let narrowed = |&value: &Reg| {
            let value = if is_normalised {
                let (clamped, scale, half) =
                    (b.clamp_to(value, floor, 1.0), b.like(value, most), b.like(value, 0.5));
                let scaled = b.multiply_add(clamped, scale, half);
                b.unary(Op::Floor, scaled)
            } else if matches!(function, M::Pack4xI8Clamp | M::Pack4xU8Clamp) {
                b.clamp_to(value, least, most)
            } else {
                value
            };
            b.convert(value, narrow)
        };
        let components: Vec<Reg> = x.iter().map(narrowed).collect();
        return Some((Scalar::U32, b.reinterpret(&components, narrow, Scalar::U32)));
    }
    let components = b.reinterpret(x, Scalar::U32, narrow);
    if matches!(function, M::Dot4I8Packed | M::Dot4U8Packed) {
        let others = b.reinterpret(y, Scalar::U32, narrow);
        return Some((narrow.widened(), vec![b.dot(&components, &others)]));
    }
    if !is_normalised {
        return Some((narrow.widened(), components));
    }
    let normalised = |component: Reg| {
        let real = b.convert(component, Scalar::F32);
        let scaled = b.with(Op::Div, real, most);
        b.with(Op::Max, scaled, floor)
    };
    Some((Scalar::F32, components.into_iter().map(normalised).collect()))
}

fn refract(b: &mut Builder, incident: &[Reg], normal: &[Reg], ratio: Reg) -> Vec<Reg> {
    let cosine = b.dot(normal, incident);
    let cosine_squared = b.binary(Op::Mul, cosine, cosine);
    let sine_squared = b.from(Op::Sub, 1.0, cosine_squared);
    let bent = b.fold(Op::Mul, &[ratio, ratio, sine_squared]);
    let k = b.from(Op::Sub, 1.0, bent);
    let root = b.unary(Op::Sqrt, k);
    let depth = b.multiply_add(ratio, cosine, root);
    let (along, across) = (b.zip(Op::Mul, &[ratio], incident), b.zip(Op::Mul, &[depth], normal));
    let (reflects, zero) = (b.with(Op::Lt, k, 0), b.like(k, 0.0));
    b.zip(Op::Sub, &along, &across)
        .into_iter()
        .map(|component| b.select(reflects, zero, component))
        .collect()
}

/// By cofactors along the first row.
fn determinant(b: &mut Builder, cells: &[Reg]) -> Reg {
    let size = cells.len().isqrt();
    if size == 1 {
        return cells[0];
    }
    let mut total = None;
    for column in 0..size {
        let minor: Vec<Reg> = (0..cells.len())
            .filter(|i| i / size != column && i % size != 0)
            .map(|i| cells[i])
            .collect();
        let cofactor = determinant(b, &minor);
        let term = b.binary(Op::Mul, cells[column * size], cofactor);
        total = Some(total.map_or(term, |total| {
            b.binary(if column % 2 == 0 { Op::Add } else { Op::Sub }, total, term)
        }));
    }
    total.unwrap_or(cells[0])
}

/// The struct that `modf` and `frexp` give.
fn pair(ty: &Type, fractions: Vec<Reg>, name: &str, second_ty: Type, second: Vec<Reg>) -> Value {
    let fields = vec![
        Field { name: "fract".into(), ty: ty.clone(), offset: 0 },
        Field { name: name.into(), ty: second_ty, offset: 16 },
    ];
    Value::Plain(
        Type::Struct(Record { name: "result".into(), fields, size: 32 }.into()),
        [fractions, second].concat(),
    )
}
