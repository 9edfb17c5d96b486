//! WGSL's numeric and bit built-ins, by the formulas of its specification.

use super::operator::matrix_row;
use super::packing::Packing;
use super::types::matrix;
use super::{Lowerer, Plain};
use front::Failure;
use ir::{Builder, Field, Op, Record, Reg, Scalar, Type};
use naga::MathFunction;
use std::f64::consts::PI;

impl Lowerer<'_> {
    pub(super) fn math(
        &mut self,
        function: MathFunction,
        operands: &[Plain],
    ) -> Result<Plain, Failure> {
        let builder = &mut self.builder;
        if let Some(packing) = Packing::of(function) {
            return Ok(packing.lower(builder, operands));
        }
        let first = &operands[0];
        let operand = |index: usize| operands[index].regs.as_slice();
        let regs = match function {
            // These give something other than a vector.
            MathFunction::Transpose => return Ok(transpose(first)),
            MathFunction::Modf => return Ok(modf(builder, first)),
            MathFunction::Frexp => return Ok(frexp(builder, first)),

            MathFunction::Dot => vec![builder.dot(operand(0), operand(1))],
            MathFunction::Cross => builder.cross(operand(0), operand(1)),
            MathFunction::Length => vec![builder.length(operand(0))],
            MathFunction::Distance => vec![builder.distance(operand(0), operand(1))],
            MathFunction::Normalize => builder.normalize(operand(0)),
            MathFunction::FaceForward => face_forward(builder, operand(0), operand(1), operand(2)),
            MathFunction::Reflect => reflect(builder, operand(0), operand(1)),
            MathFunction::Refract => refract(builder, operand(0), operand(1), operand(2)[0]),
            MathFunction::Determinant => vec![determinant(builder, operand(0))],
            _ => match on_each_component(builder, function, operands) {
                Some(regs) => regs,
                None => return Err(self.error("WGSL has no such function.")),
            },
        };
        Ok(self.rounded(Plain::vector(first.ty.scalar(), regs)))
    }
}

/// An operand that is a scalar stands for every component.
fn on_each_component(
    builder: &mut Builder,
    function: MathFunction,
    operands: &[Plain],
) -> Option<Vec<Reg>> {
    let mut results = vec![];
    for index in 0..operands[0].regs.len() {
        let arguments: Vec<Reg> =
            operands.iter().map(|operand| operand.regs[index % operand.regs.len()]).collect();
        results.push(on_scalars(builder, function, &arguments)?);
    }
    Some(results)
}

fn on_scalars(builder: &mut Builder, function: MathFunction, arguments: &[Reg]) -> Option<Reg> {
    Some(match (function, arguments) {
        (MathFunction::Clamp, &[value, low, high]) => builder.clamp(value, low, high),
        (MathFunction::Saturate, &[value]) => builder.clamp_to(value, 0.0, 1.0),
        (MathFunction::Radians, &[degrees]) => builder.with(Op::Mul, degrees, PI / 180.0),
        (MathFunction::Degrees, &[radians]) => builder.with(Op::Mul, radians, 180.0 / PI),
        (MathFunction::Fract, &[value]) => builder.fract(value),
        (MathFunction::Sign, &[value]) => builder.sign(value),
        (MathFunction::Fma, &[left, right, addend]) => builder.multiply_add(left, right, addend),
        (MathFunction::Mix, &[start, end, share]) => builder.mix(start, end, share),
        (MathFunction::Step, &[edge, value]) => builder.threshold(edge, value),
        (MathFunction::SmoothStep, &[low, high, value]) => builder.smoothstep(low, high, value),
        (MathFunction::InverseSqrt, &[value]) => builder.inverse_sqrt(value),
        (MathFunction::QuantizeToF16, &[value]) => builder.convert(value, Scalar::F16),
        (MathFunction::FirstTrailingBit, &[value]) => first_trailing_bit(builder, value),
        (MathFunction::FirstLeadingBit, &[value]) => first_leading_bit(builder, value),
        (MathFunction::ExtractBits, &[value, offset, count]) => {
            BitField::new(builder, offset, count).extract(builder, value)
        }
        (MathFunction::InsertBits, &[value, new_bits, offset, count]) => {
            BitField::new(builder, offset, count).insert(builder, value, new_bits)
        }
        _ => builder.compute(ir_op(function)?, builder.ty(arguments[0]), arguments),
    })
}

/// The functions that the IR has as they are.
fn ir_op(function: MathFunction) -> Option<Op> {
    Some(match function {
        MathFunction::Abs => Op::Abs,
        MathFunction::Min => Op::Min,
        MathFunction::Max => Op::Max,
        MathFunction::Floor => Op::Floor,
        MathFunction::Ceil => Op::Ceil,
        MathFunction::Round => Op::Round,
        MathFunction::Trunc => Op::Trunc,
        MathFunction::Sqrt => Op::Sqrt,
        MathFunction::Pow => Op::Pow,
        MathFunction::Ldexp => Op::Ldexp,
        MathFunction::Exp => Op::Exp,
        MathFunction::Exp2 => Op::Exp2,
        MathFunction::Log => Op::Log,
        MathFunction::Log2 => Op::Log2,
        MathFunction::Sin => Op::Sin,
        MathFunction::Cos => Op::Cos,
        MathFunction::Tan => Op::Tan,
        MathFunction::Asin => Op::Asin,
        MathFunction::Acos => Op::Acos,
        MathFunction::Atan => Op::Atan,
        MathFunction::Atan2 => Op::Atan2,
        MathFunction::Sinh => Op::Sinh,
        MathFunction::Cosh => Op::Cosh,
        MathFunction::Tanh => Op::Tanh,
        MathFunction::Asinh => Op::Asinh,
        MathFunction::Acosh => Op::Acosh,
        MathFunction::Atanh => Op::Atanh,
        MathFunction::ReverseBits => Op::ReverseBits,
        MathFunction::CountOneBits => Op::Popcount,
        MathFunction::CountLeadingZeros => Op::LeadingZeros,
        MathFunction::CountTrailingZeros => Op::TrailingZeros,
        _ => return None,
    })
}

/// All ones if no bit is set.
fn first_trailing_bit(builder: &mut Builder, value: Reg) -> Reg {
    let position = builder.unary(Op::TrailingZeros, value);
    let is_zero = builder.with(Op::Eq, value, 0);
    let none = builder.like(value, -1.0);
    builder.select(is_zero, none, position)
}

/// The highest bit that differs from the sign, or all ones if none does.
fn first_leading_bit(builder: &mut Builder, value: Reg) -> Reg {
    let is_signed = builder.ty(value).is_signed();
    let sign = if is_signed { builder.with(Op::Shr, value, 31) } else { builder.u32(0) };
    let unlike_sign = builder.binary(Op::Xor, value, sign);
    let zeros = builder.unary(Op::LeadingZeros, unlike_sign);
    builder.from(Op::Sub, 31.0, zeros)
}

/// A range of bits, cut to fit 32.
struct BitField {
    /// How many bits lie below it.
    below: Reg,
    above: Reg,
    /// Those below and above together.
    outside: Reg,
    /// An empty field is a case apart, since a shift by 32 does nothing.
    is_empty: Reg,
}

impl BitField {
    fn new(builder: &mut Builder, offset: Reg, count: Reg) -> BitField {
        let below = builder.with(Op::Min, offset, 32);
        let room = builder.from(Op::Sub, 32.0, below);
        let count = builder.binary(Op::Min, count, room);
        BitField {
            below,
            above: builder.binary(Op::Sub, room, count),
            outside: builder.from(Op::Sub, 32.0, count),
            is_empty: builder.with(Op::Eq, count, 0),
        }
    }

    /// The field goes to the top first, so that the shift down copies a signed one's sign.
    fn extract(&self, builder: &mut Builder, value: Reg) -> Reg {
        let at_top = builder.binary(Op::Shl, value, self.above);
        let at_bottom = builder.binary(Op::Shr, at_top, self.outside);
        let zero = builder.like(value, 0.0);
        builder.select(self.is_empty, zero, at_bottom)
    }

    fn insert(&self, builder: &mut Builder, value: Reg, new_bits: Reg) -> Reg {
        let ones = builder.u32(u32::MAX);
        let mask_at_bottom = builder.binary(Op::Shr, ones, self.outside);
        let mask = builder.binary(Op::Shl, mask_at_bottom, self.below);
        let mask = builder.convert(mask, builder.ty(value));
        let placed = builder.binary(Op::Shl, new_bits, self.below);
        let other_bits = builder.unary(Op::Not, mask);
        let kept = builder.binary(Op::And, value, other_bits);
        let inserted = builder.binary(Op::And, placed, mask);
        let merged = builder.binary(Op::Or, kept, inserted);
        builder.select(self.is_empty, value, merged)
    }
}

fn face_forward(
    builder: &mut Builder,
    normal: &[Reg],
    incident: &[Reg],
    reference: &[Reg],
) -> Vec<Reg> {
    let cosine = builder.dot(incident, reference);
    let is_facing = builder.with(Op::Lt, cosine, 0);
    let mut turned = vec![];
    for &component in normal {
        let flipped = builder.unary(Op::Neg, component);
        turned.push(builder.select(is_facing, component, flipped));
    }
    turned
}

fn reflect(builder: &mut Builder, incident: &[Reg], normal: &[Reg]) -> Vec<Reg> {
    let cosine = builder.dot(normal, incident);
    let twice = builder.with(Op::Mul, cosine, 2);
    let along_normal = builder.zip(Op::Mul, &[twice], normal);
    builder.zip(Op::Sub, incident, &along_normal)
}

/// Snell's law. Total internal reflection gives zeros.
fn refract(builder: &mut Builder, incident: &[Reg], normal: &[Reg], ratio: Reg) -> Vec<Reg> {
    let cosine = builder.dot(normal, incident);
    let cosine_squared = builder.binary(Op::Mul, cosine, cosine);
    let sine_squared = builder.from(Op::Sub, 1.0, cosine_squared);
    let bent_sine_squared = builder.fold(Op::Mul, &[ratio, ratio, sine_squared]);
    let bent_cosine_squared = builder.from(Op::Sub, 1.0, bent_sine_squared);
    let bent_cosine = builder.unary(Op::Sqrt, bent_cosine_squared);
    let depth = builder.multiply_add(ratio, cosine, bent_cosine);
    let along_incident = builder.zip(Op::Mul, &[ratio], incident);
    let along_normal = builder.zip(Op::Mul, &[depth], normal);
    let is_reflected = builder.with(Op::Lt, bent_cosine_squared, 0);
    let zero = builder.like(bent_cosine_squared, 0.0);
    let refracted = builder.zip(Op::Sub, &along_incident, &along_normal);
    refracted.into_iter().map(|component| builder.select(is_reflected, zero, component)).collect()
}

/// By cofactors along the first row.
fn determinant(builder: &mut Builder, cells: &[Reg]) -> Reg {
    let size = cells.len().isqrt();
    if size == 1 {
        return cells[0];
    }
    let mut total = term_of_determinant(builder, cells, size, 0);
    for column in 1..size {
        let term = term_of_determinant(builder, cells, size, column);
        let op = if column % 2 == 0 { Op::Add } else { Op::Sub };
        total = builder.binary(op, total, term);
    }
    total
}

/// The top cell of `column`, times the determinant of what is outside its row and column.
fn term_of_determinant(builder: &mut Builder, cells: &[Reg], size: usize, column: usize) -> Reg {
    let mut rest = vec![];
    for (index, other_column) in cells.chunks(size).enumerate() {
        if index != column {
            rest.extend_from_slice(&other_column[1..]);
        }
    }
    let minor = determinant(builder, &rest);
    builder.binary(Op::Mul, cells[column * size], minor)
}

fn transpose(value: &Plain) -> Plain {
    let columns = value.ty.elements().map_or(1, |(_, len, _)| len as usize);
    let rows = value.regs.len() / columns;
    let regs = (0..rows).flat_map(|row| matrix_row(&value.regs, rows, row)).collect();
    Plain { ty: matrix(value.ty.scalar(), rows, columns), regs }
}

fn modf(builder: &mut Builder, value: &Plain) -> Plain {
    let wholes: Vec<Reg> = value.regs.iter().map(|&reg| builder.unary(Op::Trunc, reg)).collect();
    let fractions = builder.zip(Op::Sub, &value.regs, &wholes);
    let scalar = value.ty.scalar();
    fraction_and(Plain::vector(scalar, fractions), "whole", Plain::vector(scalar, wholes))
}

fn frexp(builder: &mut Builder, value: &Plain) -> Plain {
    let (fractions, exponents) = value.regs.iter().map(|&reg| builder.frexp(reg)).unzip();
    let fraction = Plain::vector(value.ty.scalar(), fractions);
    fraction_and(fraction, "exp", Plain::vector(Scalar::I32, exponents))
}

/// The struct that `modf` and `frexp` give. No buffer can hold one, so any layout will do.
fn fraction_and(fraction: Plain, name: &str, other: Plain) -> Plain {
    const LARGEST_VECTOR: u32 = 16;
    let fields = vec![
        Field { name: "fract".into(), ty: fraction.ty, offset: 0 },
        Field { name: name.into(), ty: other.ty, offset: LARGEST_VECTOR },
    ];
    let record = Record { name: "result".into(), fields, size: 2 * LARGEST_VECTOR };
    Plain { ty: Type::Struct(record.into()), regs: [fraction.regs, other.regs].concat() }
}
