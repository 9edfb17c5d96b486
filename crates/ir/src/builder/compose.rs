//! Built-in functions that several languages have, composed from the IR's operations.

use crate::{Builder, Builtin, Collective, Op, Reg, Scalar};

impl Builder {
    /// Applies `op` to each pair of components; a single one stands for all.
    pub fn zip(&mut self, op: Op, left: &[Reg], right: &[Reg]) -> Vec<Reg> {
        let len = left.len().max(right.len());
        (0..len).map(|i| self.binary(op, left[i % left.len()], right[i % right.len()])).collect()
    }

    /// Combines `values` from the left. There must be at least one.
    pub fn fold(&mut self, op: Op, values: &[Reg]) -> Reg {
        values[1..].iter().fold(values[0], |total, &value| self.binary(op, total, value))
    }

    pub fn clamp(&mut self, value: Reg, low: Reg, high: Reg) -> Reg {
        let raised = self.binary(Op::Max, value, low);
        self.binary(Op::Min, raised, high)
    }

    pub fn clamp_to(&mut self, value: Reg, low: f64, high: f64) -> Reg {
        let low = self.like(value, low);
        let high = self.like(value, high);
        self.clamp(value, low, high)
    }

    /// `left op right`, for a constant `left`.
    pub fn from(&mut self, op: Op, left: f64, right: Reg) -> Reg {
        let left = self.like(right, left);
        self.binary(op, left, right)
    }

    /// `left * right + addend`, rounded twice.
    pub fn multiply_add(&mut self, left: Reg, right: Reg, addend: Reg) -> Reg {
        let product = self.binary(Op::Mul, left, right);
        self.binary(Op::Add, product, addend)
    }

    pub fn sign(&mut self, value: Reg) -> Reg {
        let [above, below] = [Op::Gt, Op::Lt].map(|op| {
            let holds = self.with(op, value, 0);
            self.convert(holds, self.ty(value))
        });
        self.binary(Op::Sub, above, below)
    }

    pub fn fract(&mut self, value: Reg) -> Reg {
        let floor = self.unary(Op::Floor, value);
        self.binary(Op::Sub, value, floor)
    }

    pub fn inverse_sqrt(&mut self, value: Reg) -> Reg {
        let root = self.unary(Op::Sqrt, value);
        self.from(Op::Div, 1.0, root)
    }

    /// The fraction and the exponent.
    pub fn frexp(&mut self, value: Reg) -> (Reg, Reg) {
        let exponent = self.compute(Op::Exponent, Scalar::I32, &[value]);
        let down = self.unary(Op::Neg, exponent);
        (self.binary(Op::Ldexp, value, down), exponent)
    }

    pub fn mix(&mut self, start: Reg, end: Reg, share: Reg) -> Reg {
        let rest = self.from(Op::Sub, 1.0, share);
        let from_end = self.binary(Op::Mul, end, share);
        self.multiply_add(start, rest, from_end)
    }

    /// What shading languages call `step`: 1 from `edge` on, and 0 below it.
    pub fn threshold(&mut self, edge: Reg, value: Reg) -> Reg {
        let reached = self.binary(Op::Le, edge, value);
        self.convert(reached, self.ty(value))
    }

    pub fn smoothstep(&mut self, low: Reg, high: Reg, value: Reg) -> Reg {
        let rise = self.binary(Op::Sub, value, low);
        let width = self.binary(Op::Sub, high, low);
        let ratio = self.binary(Op::Div, rise, width);
        let share = self.clamp_to(ratio, 0.0, 1.0);
        let twice = self.with(Op::Mul, share, 2);
        let easing = self.from(Op::Sub, 3.0, twice);
        self.fold(Op::Mul, &[share, share, easing])
    }

    pub fn dot(&mut self, left: &[Reg], right: &[Reg]) -> Reg {
        let products = self.zip(Op::Mul, left, right);
        self.fold(Op::Add, &products)
    }

    pub fn length(&mut self, vector: &[Reg]) -> Reg {
        if let [only] = vector {
            return self.unary(Op::Abs, *only);
        }
        let square = self.dot(vector, vector);
        self.unary(Op::Sqrt, square)
    }

    pub fn distance(&mut self, left: &[Reg], right: &[Reg]) -> Reg {
        let difference = self.zip(Op::Sub, left, right);
        self.length(&difference)
    }

    pub fn normalize(&mut self, vector: &[Reg]) -> Vec<Reg> {
        let length = self.length(vector);
        self.zip(Op::Div, vector, &[length])
    }

    pub fn cross(&mut self, left: &[Reg], right: &[Reg]) -> Vec<Reg> {
        let turned = |vector: &[Reg], by: usize| [0, 1, 2].map(|axis| vector[(axis + by) % 3]);
        let first = self.zip(Op::Mul, &turned(left, 1), &turned(right, 2));
        let second = self.zip(Op::Mul, &turned(left, 2), &turned(right, 1));
        self.zip(Op::Sub, &first, &second)
    }

    /// The bits of `values`, laid end to end and read again as `to`s.
    pub fn reinterpret(&mut self, values: &[Reg], from: Scalar, to: Scalar) -> Vec<Reg> {
        let carrier = unsigned(from).max(unsigned(to)).widened();
        let mut raw = vec![];
        for &value in values {
            let bits = self.bits_of(value, from);
            raw.push(self.convert(bits, carrier));
        }

        // Values are joined or split, so at least one of these is 1.
        let joined_count = (to.size() / from.size()).max(1);
        let split_count = (from.size() / to.size()).max(1);
        let mut pieces = vec![];
        for group in raw.chunks(joined_count as usize) {
            let mut placed = vec![];
            for (position, &bits) in (0..).zip(group) {
                placed.push(self.with(Op::Shl, bits, position * from.bits()));
            }
            let joined = self.fold(Op::Or, &placed);
            for position in 0..split_count {
                pieces.push(self.with(Op::Shr, joined, position * to.bits()));
            }
        }
        pieces.into_iter().map(|bits| self.value_of(bits, to)).collect()
    }

    /// The bits that memory would hold for `value`, as an unsigned integer.
    fn bits_of(&mut self, value: Reg, ty: Scalar) -> Reg {
        match ty {
            Scalar::F16 => self.compute(Op::PackHalf, Scalar::U32, &[value]),
            Scalar::I8 | Scalar::I16 => self.convert(value, unsigned(ty)),
            _ => self.bitcast(value, unsigned(ty).widened()),
        }
    }

    /// The `ty` that the lowest of `bits` stand for.
    fn value_of(&mut self, bits: Reg, ty: Scalar) -> Reg {
        let bits = self.convert(bits, if ty.is_float() { unsigned(ty) } else { ty });
        if ty == Scalar::F16 {
            self.compute(Op::UnpackHalf, Scalar::F32, &[bits])
        } else {
            self.bitcast(bits, ty.widened())
        }
    }

    pub fn global_id(&mut self, axis: usize) -> Reg {
        let group = self.builtin(Builtin::WorkgroupId(axis));
        let lane = self.builtin(Builtin::LaneId(axis));
        let size = self.u32(self.kernel.workgroup_size[axis]);
        self.multiply_add(group, size, lane)
    }

    /// This lane's place in its subgroup of `width` lanes.
    pub fn subgroup_lane(&mut self, width: u32) -> Reg {
        let lane = self.builtin(Builtin::LaneIndex);
        if width >= self.kernel.lanes() { lane } else { self.with(Op::And, lane, width - 1) }
    }

    pub fn subgroup_id(&mut self, width: u32) -> Reg {
        let lane = self.builtin(Builtin::LaneIndex);
        self.with(Op::Shr, lane, width.ilog2())
    }

    /// One bit for each active lane of the subgroup where `predicate` holds, as 32-bit words,
    /// lowest first.
    pub fn ballot(&mut self, predicate: Reg, width: u32) -> Vec<Reg> {
        let lane = self.subgroup_lane(width);
        let vote = self.convert(predicate, Scalar::U32);
        let bit = self.binary(Op::Shl, vote, lane);
        let mut words = vec![];
        for index in 0..width.div_ceil(32) {
            let own_word = self.with(Op::Shr, lane, 5);
            let zero = self.u32(0);
            let is_here =
                if width <= 32 { self.bool(true) } else { self.with(Op::Eq, own_word, index) };
            let share = self.select(is_here, bit, zero);
            words.push(self.collective(Collective::Reduce(Op::Or), share, None));
        }
        words
    }
}

/// The unsigned integer type of the same size.
fn unsigned(ty: Scalar) -> Scalar {
    Scalar::integer(ty.size(), false)
}
