//! Loads, stores and atomics. Each first leaves in the workgroup's `offsets` where every active
//! lane goes, for itself and for observers.

use crate::{Buffers, OUTSIDE, Workgroup};
use ir::{Address, AtomicOp, MemoryId, Program, Reg, Scalar, Space};
use std::rc::Rc;

/// Compiles a loop once more for words, the usual size, so that it need not ask the type in each
/// lane.
macro_rules! by_size {
    ($given:expr, |$scalar:ident| $work:expr) => {
        match $given {
            Scalar::I32 | Scalar::U32 | Scalar::F32 => {
                let $scalar = Scalar::U32;
                $work
            }
            $scalar => $work,
        }
    };
}

pub(super) fn load(
    group: &mut Workgroup,
    buffers: &Buffers,
    program: &Program,
    to: &[Reg],
    scalar: Scalar,
    address: &Address,
) {
    let lane_stride = find_offsets(group, program, address, scalar, to.len());
    let bytes: &[u8] = match program.memory(address.memory).space {
        Space::Buffer => &buffers[address.memory.index()],
        Space::Workgroup | Space::Private => &group.memories[address.memory.index()],
    };
    for (component, to) in to.iter().enumerate() {
        let values = &mut group.registers[to.index()];
        let within = component * scalar.size() as usize;
        by_size!(scalar, |scalar| {
            for (&lane, &offset) in group.active.iter().zip(&group.offsets) {
                let lane = usize::from(lane);
                values[lane] = match offset {
                    OUTSIDE => 0,
                    _ => scalar.read(&bytes[lane * lane_stride + offset as usize + within..]),
                };
            }
        });
    }
}

pub(super) fn store(
    group: &mut Workgroup,
    buffers: &mut Buffers,
    program: &Program,
    values: &[Reg],
    scalar: Scalar,
    address: &Address,
) {
    let lane_stride = find_offsets(group, program, address, scalar, values.len());
    let bytes = bytes_to_write(program, address.memory, buffers, &mut group.memories);
    for (component, value) in values.iter().enumerate() {
        let values = &group.registers[value.index()];
        let within = component * scalar.size() as usize;
        by_size!(scalar, |scalar| {
            for (&lane, &offset) in group.active.iter().zip(&group.offsets) {
                if offset != OUTSIDE {
                    let lane = usize::from(lane);
                    let start = lane * lane_stride + offset as usize + within;
                    scalar.write(values[lane], &mut bytes[start..]);
                }
            }
        });
    }
}

pub(super) struct Atomic {
    pub to: Reg,
    pub op: AtomicOp,
    pub value: Reg,
    pub expected: Reg,
}

pub(super) fn update(
    group: &mut Workgroup,
    buffers: &mut Buffers,
    program: &Program,
    atomic: Atomic,
    address: &Address,
) {
    let ty = program.kernel(group.kernel).ty(atomic.to);
    let lane_stride = find_offsets(group, program, address, ty, 1);
    let bytes = bytes_to_write(program, address.memory, buffers, &mut group.memories);
    for (&lane, &offset) in group.active.iter().zip(&group.offsets) {
        let lane = usize::from(lane);
        let mut old = 0;
        if offset != OUTSIDE {
            let cell = &mut bytes[lane * lane_stride + offset as usize..];
            let value = group.registers[atomic.value.index()][lane];
            let expected = group.registers[atomic.expected.index()][lane];
            old = ty.read(cell);
            ty.write(atomic.op.eval(ty, old, value, expected), cell);
        }
        group.registers[atomic.to.index()][lane] = old;
    }
}

/// Fills in the group's `offsets`, for an access of `count` scalars. Returns how far apart the
/// lanes' copies of the memory lie.
fn find_offsets(
    group: &mut Workgroup,
    program: &Program,
    address: &Address,
    scalar: Scalar,
    count: usize,
) -> usize {
    let memory = program.memory(address.memory);
    let bytes = u64::from(scalar.size()) * count as u64;
    let misalignment = u64::from(scalar.size() - 1);
    let checked = |offset: u64| {
        let fits = offset + bytes <= memory.size.into() && offset & misalignment == 0;
        if fits { offset as u32 } else { OUTSIDE }
    };
    let wanted = &group.registers[address.offset.index()];
    group.offsets.clear();
    match group.unbroken() {
        Some(lanes) => group.offsets.extend(wanted[lanes].iter().map(|&offset| checked(offset))),
        None => {
            let lanes = group.active.iter();
            group.offsets.extend(lanes.map(|&lane| checked(wanted[usize::from(lane)])));
        }
    }

    for subscript in &address.subscripts {
        let indices = &group.registers[subscript.index.index()];
        let ty = program.kernel(group.kernel).ty(subscript.index);
        for (&lane, offset) in group.active.iter().zip(&mut group.offsets) {
            if !subscript.admits(ty.signed(indices[usize::from(lane)])) {
                *offset = OUTSIDE;
            }
        }
    }
    if memory.space == Space::Private { memory.size as usize } else { 0 }
}

fn bytes_to_write<'a>(
    program: &Program,
    memory: MemoryId,
    buffers: &'a mut Buffers,
    own_memories: &'a mut [Vec<u8>],
) -> &'a mut [u8] {
    match program.memory(memory).space {
        Space::Buffer => &mut Rc::make_mut(&mut buffers[memory.index()])[..],
        Space::Workgroup | Space::Private => &mut own_memories[memory.index()],
    }
}
