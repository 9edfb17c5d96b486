//! Prints one instruction of a lowered kernel.

use super::body::Printer;
use super::expression::Expression;
use super::operation::Operation;
use super::{GROUP_COUNT, GROUP_ID, LANE_ID, LANE_INDEX, Parameter};
use crate::Refusal;
use base::words::capitalised;
use ir::{Address, AtomicOp, Builtin, Fences, Inst, Op, Reg, Scalar};

/// The name for the result of each try at a compare-and-exchange.
pub const ATTEMPT: &str = "attempt";

/// The word that an access touches.
struct Cell {
    element: Expression,
    ty: Scalar,
    is_atomic: bool,
}

impl Cell {
    fn pointer(self) -> Expression {
        Expression::prefix('&', self.element)
    }
}

impl Printer<'_> {
    pub fn instruction(&mut self, inst: &Inst) -> Result<(), Refusal> {
        match *inst {
            Inst::Compute { to, op, args } => self.compute(to, op, args)?,
            Inst::Builtin { to, builtin } => self.define_as_alias(to, builtin_value(builtin)),
            Inst::Load { ref to, scalar, ref address } => self.load(to[0], scalar, address),
            Inst::Store { ref values, scalar, ref address } => {
                self.store(values[0], scalar, address);
            }
            Inst::Atomic { to, op, value, expected, ref address } => {
                self.atomic(to, op, value, expected, address);
            }
            Inst::Barrier(fences) => self.barrier(fences),
            // The rest have been lowered, or mean nothing on a GPU.
            _ => {}
        }
        Ok(())
    }

    fn compute(&mut self, to: Reg, op: Op, args: [Reg; 3]) -> Result<(), Refusal> {
        let operands: Vec<Expression> =
            args[..op.arity()].iter().map(|&arg| self.value(arg)).collect();
        let operation = Operation {
            op,
            ty: self.kernel.ty(args[0]),
            to: self.kernel.ty(to),
            operands: &operands,
            constant_right: self.kernel.constant(args[1]),
        };
        self.define(to, operation.expression()?);
        Ok(())
    }

    fn cell(&mut self, address: &Address) -> Cell {
        let index = self.value(address.offset);
        let array = &self.arrays[&address.memory];
        Cell {
            element: array.element(index, self.kernel.constant(address.offset)),
            ty: array.element_type,
            is_atomic: array.is_atomic,
        }
    }

    fn load(&mut self, to: Reg, scalar: Scalar, address: &Address) {
        let cell = self.cell(address);
        let cell_type = cell.ty;
        if address.uniform {
            // This is also a barrier, so it must stay where it is.
            let word = Expression::call("workgroupUniformLoad", [cell.pointer()]);
            return self.define_now(to, word.bitcast(cell_type, scalar));
        }
        let word = if cell.is_atomic {
            Expression::call("atomicLoad", [cell.pointer()])
        } else {
            cell.element
        };
        self.define(to, word.bitcast(cell_type, scalar));
    }

    fn store(&mut self, value: Reg, scalar: Scalar, address: &Address) {
        let cell = self.cell(address);
        let word = self.value(value).bitcast(scalar, cell.ty);
        if cell.is_atomic {
            return self.call_statement(Expression::call("atomicStore", [cell.pointer(), word]));
        }
        let element = self.text(&cell.element);
        let word = self.text(&word);
        self.line(&format!("{element} = {word};"));
    }

    fn atomic(&mut self, to: Reg, op: AtomicOp, value: Reg, expected: Reg, address: &Address) {
        let ty = self.kernel.ty(to);
        let pointer = self.cell(address).pointer();
        let word = self.value(value).bitcast(ty, Scalar::U32);
        let call = match op {
            AtomicOp::Load => Expression::call("atomicLoad", [pointer]),
            AtomicOp::Exchange => Expression::call("atomicExchange", [pointer, word]),
            AtomicOp::Update(op) => {
                let function = format!("atomic{}", capitalised(&op.name()));
                Expression::call(&function, [pointer, word])
            }
            AtomicOp::Store => {
                return self.call_statement(Expression::call("atomicStore", [pointer, word]));
            }
            AtomicOp::CompareExchange => {
                let expected = self.value(expected).bitcast(ty, Scalar::U32);
                let found = self.compare_exchange(&pointer, &expected, &word);
                return self.define_now(to, found.bitcast(Scalar::U32, ty));
            }
        };
        // The call can stand alone, but not inside a `bitcast`.
        if self.is_discarded(to) && ty == Scalar::U32 {
            self.call_statement(call);
        } else {
            self.define_now(to, call.bitcast(Scalar::U32, ty));
        }
    }

    /// WGSL's may fail for no reason, so it is tried until it stores or finds another value.
    /// Returns the variable that holds what it found.
    fn compare_exchange(
        &mut self,
        pointer: &Expression,
        expected: &Expression,
        word: &Expression,
    ) -> Expression {
        let pointer = self.text(pointer);
        let expected = self.text(expected);
        let word = self.text(word);
        let found = self.namer.unique("found");
        let exchange = format!("atomicCompareExchangeWeak({pointer}, {expected}, {word})");
        self.line(&format!("var {found}: u32;"));
        self.line("loop {");
        self.line(&format!("    let {ATTEMPT} = {exchange};"));
        self.line(&format!("    {found} = {ATTEMPT}.old_value;"));
        self.line(&format!("    if {ATTEMPT}.exchanged || {found} != {expected} {{ break; }}"));
        self.line("}");
        Expression::atom(found)
    }

    fn call_statement(&mut self, call: Expression) {
        let call = self.text(&call);
        self.line(&format!("{call};"));
    }

    fn barrier(&mut self, fences: Fences) {
        if fences.buffers {
            self.line("storageBarrier();");
        }
        // WGSL has no barrier that fences nothing.
        if fences.workgroup || !fences.buffers {
            self.line("workgroupBarrier();");
        }
    }
}

fn builtin_value(builtin: Builtin) -> Expression {
    const AXES: [&str; 3] = ["x", "y", "z"];
    let along = |vector: Parameter, axis: usize| Expression::atom(vector.name).member(AXES[axis]);
    match builtin {
        Builtin::LaneIndex => Expression::atom(LANE_INDEX.name),
        Builtin::LaneId(axis) => along(LANE_ID, axis),
        Builtin::WorkgroupId(axis) => along(GROUP_ID, axis),
        Builtin::WorkgroupCount(axis) => along(GROUP_COUNT, axis),
        Builtin::NumberOf(_) => unreachable!("host code never reaches the GPU"),
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{check, element, own_element, update};
    use expect_test::expect;
    use ir::{AtomicOp, Builder, Op, Scalar, Space};

    #[test]
    fn one_atomic_makes_every_access_atomic() {
        let kernel = |builder: &mut Builder| {
            let place = own_element(builder, "data", Scalar::U32);
            let value = builder.load(&place)[0];
            builder.atomic(AtomicOp::Update(Op::Max), &place.address, value, None);
            let old = builder.atomic(AtomicOp::Exchange, &place.address, value, None);
            builder.store(&place, &[old]);
        };
        check(
            kernel,
            expect![[r#"
            @group(0) @binding(0) var<storage, read_write> data: array<atomic<u32>>;

            @compute @workgroup_size(8, 1, 1)
            fn main(@builtin(local_invocation_index) lane_index: u32) {
                let t = atomicLoad(&data[lane_index]);
                atomicMax(&data[lane_index], t);
                let t_8 = atomicExchange(&data[lane_index], t);
                atomicStore(&data[lane_index], t_8);
            }
        "#]],
        );
    }

    #[test]
    fn a_uniform_load_is_a_broadcast() {
        let broadcast = |builder: &mut Builder, _| {
            let zero = builder.u32(0);
            let mut place = element(builder, "tile", Space::Workgroup, Scalar::F32, zero);
            place.address.uniform = true;
            builder.load(&place)[0]
        };
        check(
            |builder| update(builder, Scalar::F32, broadcast),
            expect![[r#"
            @group(0) @binding(0) var<storage, read_write> data: array<f32>;
            var<workgroup> tile: array<f32, 8>;

            @compute @workgroup_size(8, 1, 1)
            fn main(@builtin(local_invocation_index) lane_index: u32) {
                let t = workgroupUniformLoad(&tile[0u]);
                data[lane_index] = t;
            }
        "#]],
        );
    }
}
