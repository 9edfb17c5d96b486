//! Replaces what lanes do together with workgroup memory and barriers.
//!
//! The hardware's own subgroups are not used, so that a subgroup has the learner's width on any
//! adapter. A collective operation becomes:
//!
//! 1. Each active lane stores its value in its own slot of an array, and sets its mark in another.
//! 2. A barrier.
//! 3. Each lane reads what it needs. A shuffle reads one slot, and so needs no marks. The others
//!    loop over the marked slots of the lane's subgroup.
//! 4. A barrier, so that the slots can be used again. Each lane then clears its mark.
//!
//! The lanes of a gang run in lock step: each store is seen by all of them at once. A GPU promises
//! no such thing, so a gang's stores get a barrier on either side.

use crate::Refusal;
use ir::{
    Address, Builder, Builtin, Collective, Contents, Fences, Inst, MemoryId, Op, Place, Reg,
    Scalar, Space, Stmt, Type,
};
use rustc_hash::FxHashMap;

pub struct Exchange {
    /// The lanes in a subgroup, a power of two.
    width: u32,
    /// Each is made when it is first needed, and shared by all the kernel's operations.
    arrays: FxHashMap<Slots, MemoryId>,
}

/// An array with a slot for each lane.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Slots {
    Values(Scalar),
    /// 1 for each lane that takes part in the operation under way.
    Marks,
}

impl Exchange {
    pub fn new(width: u32) -> Exchange {
        Exchange { width, arrays: FxHashMap::default() }
    }

    /// The arrays through which values have been passed.
    pub fn value_arrays(&self) -> Vec<MemoryId> {
        let values = self.arrays.iter().filter(|(slots, _)| **slots != Slots::Marks);
        values.map(|(_, &memory)| memory).collect()
    }

    pub fn replace(&mut self, builder: &mut Builder, inst: Inst) -> Result<(), Refusal> {
        let is_gang = builder.kernel.lock_step;
        match inst {
            Inst::Fence { is_local: false } => return Err(Refusal::FenceBetweenWorkgroups),
            Inst::SubgroupBarrier { .. } => builder.emit(Inst::Barrier(Fences::ALL)),
            Inst::Collective { to, op, value, lane } => {
                let result = self.collective(builder, op, value, lane);
                builder.assign(to, result);
            }
            Inst::Store { ref address, .. } | Inst::Atomic { ref address, .. }
                if is_gang && builder.memories[address.memory.index()].space != Space::Private =>
            {
                builder.emit(Inst::Barrier(Fences::ALL));
                builder.emit(inst);
                builder.emit(Inst::Barrier(Fences::ALL));
            }
            // A gang's uniform load is an ordinary one; only a workgroup's is a broadcast.
            Inst::Load { to, scalar, address } if is_gang => {
                let address = Address { uniform: false, ..address };
                builder.emit(Inst::Load { to, scalar, address });
            }
            other => builder.emit(other),
        }
        Ok(())
    }

    /// Only a shuffle uses `wanted_lane`.
    fn collective(
        &mut self,
        builder: &mut Builder,
        op: Collective,
        value: Reg,
        wanted_lane: Reg,
    ) -> Reg {
        let result_type = builder.ty(value);
        let ty = if result_type == Scalar::Bool { Scalar::U32 } else { result_type };
        let lane = builder.builtin(Builtin::LaneIndex);
        let value = builder.convert(value, ty);
        let unmarked = builder.u32(0);
        let marked = builder.u32(1);
        let first_lane = builder.with(Op::And, lane, !(self.width - 1));

        let own_slot = self.slot(builder, Slots::Values(ty), lane);
        let own_mark = match op {
            Collective::Shuffle => None,
            _ => Some(self.slot(builder, Slots::Marks, lane)),
        };
        builder.store(&own_slot, &[value]);
        if let Some(own_mark) = &own_mark {
            builder.store(own_mark, &[marked]);
        }
        builder.emit(Inst::Barrier(Fences::WORKGROUP));

        let result = if op == Collective::Shuffle {
            let within_subgroup = builder.with(Op::And, wanted_lane, self.width - 1);
            let source_lane = builder.binary(Op::Or, first_lane, within_subgroup);
            let slot = self.slot(builder, Slots::Values(ty), source_lane);
            builder.load(&slot)[0]
        } else {
            self.combine(builder, op, ty, first_lane, lane)
        };

        builder.emit(Inst::Barrier(Fences::WORKGROUP));
        if let Some(own_mark) = &own_mark {
            builder.store(own_mark, &[unmarked]);
        }
        builder.convert(result, result_type)
    }

    /// Emits the loop over the marked slots, from `first_lane` to as far as `op` looks.
    fn combine(
        &mut self,
        builder: &mut Builder,
        op: Collective,
        ty: Scalar,
        first_lane: Reg,
        own_lane: Reg,
    ) -> Reg {
        let combining = match op {
            Collective::Reduce(combining)
            | Collective::InclusiveScan(combining)
            | Collective::ExclusiveScan(combining) => combining,
            Collective::First | Collective::Shuffle => Op::Copy,
        };
        let end = match op {
            Collective::Reduce(_) => builder.with(Op::Add, first_lane, self.width),
            Collective::ExclusiveScan(_) => own_lane,
            _ => builder.with(Op::Add, own_lane, 1),
        };
        let total = builder.mutable(ty);
        let cursor = builder.mutable(Scalar::U32);
        let label = builder.label();
        let identity = builder.constant(ty, combining.identity(ty));
        builder.assign(total, identity);
        builder.assign(cursor, first_lane);

        let body = builder.block(|builder| {
            let lane = builder.unary(Op::Copy, cursor);
            let is_done = builder.binary(Op::Ge, lane, end);
            builder.branch(is_done, vec![Stmt::Exit(label)], vec![]);

            let mark_slot = self.slot(builder, Slots::Marks, lane);
            let value_slot = self.slot(builder, Slots::Values(ty), lane);
            let mark = builder.load(&mark_slot)[0];
            let takes_part = builder.with(Op::Ne, mark, 0);
            builder.when(takes_part, |builder| {
                let value = builder.load(&value_slot)[0];
                if op == Collective::First {
                    builder.assign(total, value);
                    builder.push(Stmt::Exit(label));
                } else {
                    let so_far = builder.unary(Op::Copy, total);
                    let combined = builder.binary(combining, so_far, value);
                    builder.assign(total, combined);
                }
            });

            let next = builder.with(Op::Add, lane, 1);
            builder.assign(cursor, next);
        });
        builder.push(Stmt::Loop { label, body, span: builder.span });
        builder.unary(Op::Copy, total)
    }

    fn slot(&mut self, builder: &mut Builder, slots: Slots, lane: Reg) -> Place {
        let scalar = match slots {
            Slots::Values(scalar) => scalar,
            Slots::Marks => Scalar::U32,
        };
        // A last subgroup that is not full still reads all its slots.
        let len = builder.kernel.lanes().next_multiple_of(self.width);
        let array = Type::array(Type::Scalar(scalar), len, scalar.size());
        let memory = *self.arrays.entry(slots).or_insert_with(|| {
            let name = match slots {
                Slots::Values(scalar) => format!("exchange_{scalar}"),
                Slots::Marks => "takes_part".to_owned(),
            };
            builder.memory(&name, &array, Space::Workgroup, Contents::Zeros)
        });
        let offset = builder.with(Op::Mul, lane, scalar.size());
        Place { address: Address::new(memory, offset), ty: Type::Scalar(scalar) }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{check, update};
    use expect_test::{Expect, expect};
    use ir::{Builder, Collective, Inst, Op, Scalar};

    fn check_collective(op: Collective, expected: Expect) {
        let apply = |builder: &mut Builder, value| {
            let wanted_lane = builder.u32(2);
            builder.collective(op, value, Some(wanted_lane))
        };
        check(|builder| update(builder, Scalar::F32, apply), expected);
    }

    #[test]
    fn a_shuffle_reads_one_slot() {
        check_collective(
            Collective::Shuffle,
            expect![[r#"
                @group(0) @binding(0) var<storage, read_write> data: array<f32>;
                var<workgroup> exchange_f32: array<f32, 8>;

                @compute @workgroup_size(8, 1, 1)
                fn main(@builtin(local_invocation_index) lane_index: u32) {
                    let t = lane_index & 4294967292u;
                    exchange_f32[lane_index] = data[lane_index];
                    workgroupBarrier();
                    let t_9 = exchange_f32[t | 2u];
                    workgroupBarrier();
                    data[lane_index] = t_9;
                }
            "#]],
        );
    }

    #[test]
    fn a_reduction_loops_over_the_marked_slots() {
        check_collective(
            Collective::Reduce(Op::Add),
            expect![[r#"
            @group(0) @binding(0) var<storage, read_write> data: array<f32>;
            var<workgroup> exchange_f32: array<f32, 8>;
            var<workgroup> takes_part: array<u32, 8>;

            @compute @workgroup_size(8, 1, 1)
            fn main(@builtin(local_invocation_index) lane_index: u32) {
                var t_11: f32;
                var t_13: u32;
                let t_10 = data[lane_index];
                let t = lane_index & 4294967292u;
                exchange_f32[lane_index] = t_10;
                takes_part[lane_index] = 1u;
                workgroupBarrier();
                let t_12 = t + 4u;
                t_11 = 0.0f;
                t_13 = t;
                loop {
                    let t_14 = t_13;
                    if t_14 >= t_12 {
                        break;
                    }
                    if takes_part[t_14] != 0u {
                        t_11 = t_11 + exchange_f32[t_14];
                    }
                    t_13 = t_14 + 1u;
                }
                let t_15 = t_11;
                workgroupBarrier();
                takes_part[lane_index] = 0u;
                data[lane_index] = t_15;
            }
        "#]],
        );
    }

    #[test]
    fn the_first_marked_slot_ends_a_broadcast() {
        check_collective(
            Collective::First,
            expect![[r#"
            @group(0) @binding(0) var<storage, read_write> data: array<f32>;
            var<workgroup> exchange_f32: array<f32, 8>;
            var<workgroup> takes_part: array<u32, 8>;

            @compute @workgroup_size(8, 1, 1)
            fn main(@builtin(local_invocation_index) lane_index: u32) {
                var t_10: f32;
                var t_12: u32;
                let t = lane_index & 4294967292u;
                exchange_f32[lane_index] = data[lane_index];
                takes_part[lane_index] = 1u;
                workgroupBarrier();
                let t_11 = lane_index + 1u;
                t_10 = 0.0f;
                t_12 = t;
                loop {
                    let t_13 = t_12;
                    if t_13 >= t_11 {
                        break;
                    }
                    if takes_part[t_13] != 0u {
                        t_10 = exchange_f32[t_13];
                        break;
                    }
                    t_12 = t_13 + 1u;
                }
                let t_14 = t_10;
                workgroupBarrier();
                takes_part[lane_index] = 0u;
                data[lane_index] = t_14;
            }
        "#]],
        );
    }

    #[test]
    fn a_gang_stores_between_barriers() {
        let kernel = |builder: &mut Builder| {
            builder.kernel.lock_step = true;
            update(builder, Scalar::U32, |builder, value| builder.with(Op::Add, value, 1));
        };
        check(
            kernel,
            expect![[r#"
            @group(0) @binding(0) var<storage, read_write> data: array<u32>;

            @compute @workgroup_size(8, 1, 1)
            fn main(@builtin(local_invocation_index) lane_index: u32) {
                let t = data[lane_index] + 1u;
                storageBarrier();
                workgroupBarrier();
                data[lane_index] = t;
                storageBarrier();
                workgroupBarrier();
            }
        "#]],
        );
    }

    #[test]
    fn a_fence_between_workgroups_is_refused() {
        check(
            |builder| builder.emit(Inst::Fence { is_local: false }),
            expect!["it relies on a fence between workgroups, which WebGPU does not have"],
        );
    }
}
