//! The built-ins that pack narrow components into a `u32`, or unpack them.

use super::Plain;
use ir::{Builder, Op, Reg, Scalar};
use naga::MathFunction;

#[derive(Clone, Copy)]
pub struct Packing {
    action: Action,
    /// The type of each component inside the `u32`.
    narrow: Scalar,
}

/// A *normalised* component is an integer that stands for a float in [-1, 1], or in [0, 1] if it is
/// unsigned.
#[derive(Clone, Copy)]
enum Action {
    Pack,
    PackClamped,
    PackNormalised,
    Unpack,
    UnpackNormalised,
    /// The dot product of two packed vectors.
    Dot,
}

impl Packing {
    pub fn of(function: MathFunction) -> Option<Packing> {
        let packing = |action, narrow| Some(Packing { action, narrow });
        match function {
            MathFunction::Pack4xI8 => packing(Action::Pack, Scalar::I8),
            MathFunction::Pack4xU8 => packing(Action::Pack, Scalar::U8),
            MathFunction::Pack2x16float => packing(Action::Pack, Scalar::F16),
            MathFunction::Pack4xI8Clamp => packing(Action::PackClamped, Scalar::I8),
            MathFunction::Pack4xU8Clamp => packing(Action::PackClamped, Scalar::U8),
            MathFunction::Pack4x8snorm => packing(Action::PackNormalised, Scalar::I8),
            MathFunction::Pack4x8unorm => packing(Action::PackNormalised, Scalar::U8),
            MathFunction::Pack2x16snorm => packing(Action::PackNormalised, Scalar::I16),
            MathFunction::Pack2x16unorm => packing(Action::PackNormalised, Scalar::U16),
            MathFunction::Unpack4xI8 => packing(Action::Unpack, Scalar::I8),
            MathFunction::Unpack4xU8 => packing(Action::Unpack, Scalar::U8),
            MathFunction::Unpack2x16float => packing(Action::Unpack, Scalar::F16),
            MathFunction::Unpack4x8snorm => packing(Action::UnpackNormalised, Scalar::I8),
            MathFunction::Unpack4x8unorm => packing(Action::UnpackNormalised, Scalar::U8),
            MathFunction::Unpack2x16snorm => packing(Action::UnpackNormalised, Scalar::I16),
            MathFunction::Unpack2x16unorm => packing(Action::UnpackNormalised, Scalar::U16),
            MathFunction::Dot4I8Packed => packing(Action::Dot, Scalar::I8),
            MathFunction::Dot4U8Packed => packing(Action::Dot, Scalar::U8),
            _ => None,
        }
    }

    pub fn lower(self, builder: &mut Builder, operands: &[Plain]) -> Plain {
        let first = &operands[0];
        match self.action {
            Action::Pack => self.pack(builder, first, |_, component| component),
            Action::PackClamped => self.pack(builder, first, |builder, component| {
                let (least, most) = self.narrow.range();
                builder.clamp_to(component, least as f64, most as f64)
            }),
            Action::PackNormalised => {
                self.pack(builder, first, |builder, component| self.scale_up(builder, component))
            }
            Action::Unpack => Plain::vector(self.narrow.widened(), self.unpack(builder, first)),
            Action::UnpackNormalised => {
                let integers = self.unpack(builder, first);
                let floats = integers.into_iter().map(|integer| self.scale_down(builder, integer));
                Plain::vector(Scalar::F32, floats.collect())
            }
            Action::Dot => {
                let left = self.unpack(builder, first);
                let right = self.unpack(builder, &operands[1]);
                Plain::vector(self.narrow.widened(), vec![builder.dot(&left, &right)])
            }
        }
    }

    fn pack(
        self,
        builder: &mut Builder,
        vector: &Plain,
        prepare: impl Fn(&mut Builder, Reg) -> Reg,
    ) -> Plain {
        let mut components = vec![];
        for &component in &vector.regs {
            let prepared = prepare(builder, component);
            components.push(builder.convert(prepared, self.narrow));
        }
        Plain::vector(Scalar::U32, builder.reinterpret(&components, self.narrow, Scalar::U32))
    }

    fn unpack(self, builder: &mut Builder, packed: &Plain) -> Vec<Reg> {
        builder.reinterpret(&packed.regs, Scalar::U32, self.narrow)
    }

    /// The whole number that stands for `float`.
    fn scale_up(self, builder: &mut Builder, float: Reg) -> Reg {
        let clamped = builder.clamp_to(float, self.least_float(), 1.0);
        let scale = builder.like(float, self.scale());
        let half = builder.like(float, 0.5);
        let scaled = builder.multiply_add(clamped, scale, half);
        builder.unary(Op::Floor, scaled)
    }

    /// The float that `integer` stands for.
    fn scale_down(self, builder: &mut Builder, integer: Reg) -> Reg {
        let float = builder.convert(integer, Scalar::F32);
        let scaled = builder.with(Op::Div, float, self.scale());
        builder.with(Op::Max, scaled, self.least_float())
    }

    /// The integer that stands for 1.
    fn scale(self) -> f64 {
        let (_, most) = self.narrow.range();
        most as f64
    }

    fn least_float(self) -> f64 {
        if self.narrow.is_signed() { -1.0 } else { 0.0 }
    }
}
