//! Built-in functions that several languages have, composed from the IR's operations.

use super::*;

impl Builder {
    /// Applies `op` to each pair of components; a single one stands for all.
    pub fn zip(&mut self, op: Op, a: &[Reg], b: &[Reg]) -> Vec<Reg> {
        (0..a.len().max(b.len())).map(|i| self.binary(op, a[i % a.len()], b[i % b.len()])).collect()
    }

    pub fn fold(&mut self, op: Op, values: &[Reg]) -> Reg {
        values[1..].iter().fold(values[0], |total, &value| self.binary(op, total, value))
    }

    pub fn clamp(&mut self, value: Reg, low: Reg, high: Reg) -> Reg {
        let raised = self.binary(Op::Max, value, low);
        self.binary(Op::Min, raised, high)
    }

    pub fn clamp_to(&mut self, value: Reg, low: f64, high: f64) -> Reg {
        let (low, high) = (self.like(value, low), self.like(value, high));
        self.clamp(value, low, high)
    }

    /// `value op a`, for a constant `value`.
    pub fn from(&mut self, op: Op, value: f64, a: Reg) -> Reg {
        let constant = self.like(a, value);
        self.binary(op, constant, a)
    }

    /// `a * b + c`, rounded twice.
    pub fn multiply_add(&mut self, a: Reg, b: Reg, c: Reg) -> Reg {
        let product = self.binary(Op::Mul, a, b);
        self.binary(Op::Add, product, c)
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

    pub fn mix(&mut self, a: Reg, b: Reg, share: Reg) -> Reg {
        let rest = self.from(Op::Sub, 1.0, share);
        let second = self.binary(Op::Mul, b, share);
        self.multiply_add(a, rest, second)
    }

    pub fn threshold(&mut self, edge: Reg, value: Reg) -> Reg {
        let reached = self.binary(Op::Le, edge, value);
        self.convert(reached, self.ty(value))
    }

    pub fn smoothstep(&mut self, low: Reg, high: Reg, value: Reg) -> Reg {
        let (rise, width) = (self.binary(Op::Sub, value, low), self.binary(Op::Sub, high, low));
        let ratio = self.binary(Op::Div, rise, width);
        let t = self.clamp_to(ratio, 0.0, 1.0);
        let twice = self.with(Op::Mul, t, 2);
        let factors = [t, t, self.from(Op::Sub, 3.0, twice)];
        self.fold(Op::Mul, &factors)
    }

    pub fn dot(&mut self, a: &[Reg], b: &[Reg]) -> Reg {
        let products = self.zip(Op::Mul, a, b);
        self.fold(Op::Add, &products)
    }

    pub fn length(&mut self, vector: &[Reg]) -> Reg {
        if let [only] = vector {
            return self.unary(Op::Abs, *only);
        }
        let square = self.dot(vector, vector);
        self.unary(Op::Sqrt, square)
    }

    pub fn distance(&mut self, a: &[Reg], b: &[Reg]) -> Reg {
        let difference = self.zip(Op::Sub, a, b);
        self.length(&difference)
    }

    pub fn normalize(&mut self, vector: &[Reg]) -> Vec<Reg> {
        let length = self.length(vector);
        self.zip(Op::Div, vector, &[length])
    }

    pub fn cross(&mut self, a: &[Reg], b: &[Reg]) -> Vec<Reg> {
        let first = self.zip(Op::Mul, &[a[1], a[2], a[0]], &[b[2], b[0], b[1]]);
        let second = self.zip(Op::Mul, &[a[2], a[0], a[1]], &[b[1], b[2], b[0]]);
        self.zip(Op::Sub, &first, &second)
    }

    /// The bits of `values`, laid end to end and read again as `to`s.
    pub fn reinterpret(&mut self, values: &[Reg], from: Scalar, to: Scalar) -> Vec<Reg> {
        let (from_raw, to_raw) =
            (Scalar::integer(from.size(), false), Scalar::integer(to.size(), false));
        let wide = from_raw.max(to_raw).widened();
        let raw = values.iter().map(|&value| {
            let bits = match from {
                Scalar::F16 => self.compute(Op::PackHalf, Scalar::U32, &[value]),
                Scalar::I8 | Scalar::I16 => self.convert(value, from_raw),
                _ => self.bitcast(value, from_raw.widened()),
            };
            self.convert(bits, wide)
        });
        let raw: Vec<Reg> = raw.collect();
        let mut pieces = vec![];
        for group in raw.chunks((to.size() / from.size()).max(1) as usize) {
            let placed: Vec<Reg> = (0..)
                .zip(group)
                .map(|(i, &bits)| self.with(Op::Shl, bits, i * from.bits()))
                .collect();
            let joined = self.fold(Op::Or, &placed);
            pieces.extend(
                (0..(from.size() / to.size()).max(1))
                    .map(|i| self.with(Op::Shr, joined, i * to.bits())),
            );
        }
        let typed = |bits: Reg| {
            let bits = self.convert(bits, if to.is_float() { to_raw } else { to });
            if to == Scalar::F16 {
                self.compute(Op::UnpackHalf, Scalar::F32, &[bits])
            } else {
                self.bitcast(bits, to.widened())
            }
        };
        pieces.into_iter().map(typed).collect()
    }

    pub fn global_id(&mut self, axis: usize) -> Reg {
        let (group, lane) =
            (self.builtin(Builtin::WorkgroupId(axis)), self.builtin(Builtin::LaneId(axis)));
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

    /// One bit for each active lane of the subgroup where `predicate` holds, as 32-bit words, lowest first.
    pub fn ballot(&mut self, predicate: Reg, width: u32) -> Vec<Reg> {
        let lane = self.subgroup_lane(width);
        let vote = self.convert(predicate, Scalar::U32);
        let bit = self.binary(Op::Shl, vote, lane);
        let word = |index: u32| {
            let (position, zero) = (self.with(Op::Shr, lane, 5), self.u32(0));
            let here =
                if width <= 32 { self.bool(true) } else { self.with(Op::Eq, position, index) };
            let share = self.select(here, bit, zero);
            self.collective(Collective::Reduce(Op::Or), share, None)
        };
        (0..width.div_ceil(32)).map(word).collect()
    }
}
