//! Carries out one instruction for all the active lanes.

use super::Buffers;
use super::workgroup::{OUTSIDE, Workgroup, coordinates};
use ir::{Address, Builtin, Collective, Inst, Kernel, Op, Program, Reg, Scalar, Space};
use std::ops::Range;
use std::rc::Rc;

/// Compiles a loop once more for words, the usual size, so that it need not ask the type in each lane.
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

pub(super) fn execute(
    inst: &Inst,
    group: &mut Workgroup,
    buffers: &mut Buffers,
    program: &Program,
) {
    let kernel = program.kernel(group.kernel);
    match inst {
        Inst::Compute { to, op, args } => compute(group, kernel, *to, *op, *args),
        Inst::Builtin { to, builtin } => {
            let (id, grid) = (group.id(), group.grid);
            let (lanes, is_row) =
                (span_of(group, kernel), kernel.workgroup_size[0] == kernel.lanes());
            for (value, lane) in
                group.registers[to.index()][lanes.clone()].iter_mut().zip(lanes.start as u32..)
            {
                *value = u64::from(match *builtin {
                    Builtin::LaneIndex => lane,
                    Builtin::LaneId(axis) if is_row => [lane, 0, 0][axis],
                    Builtin::LaneId(axis) => coordinates(lane, kernel.workgroup_size)[axis],
                    Builtin::WorkgroupId(axis) => id[axis],
                    Builtin::WorkgroupCount(axis) => grid[axis],
                    Builtin::NumberOf(_) => unreachable!("host code is never stepped"),
                });
            }
        }
        Inst::Forget { to, .. } => {
            group.active.iter().for_each(|&lane| group.registers[to.index()][usize::from(lane)] = 0)
        }
        Inst::Reset(memory) => {
            let size = program.memory(*memory).size as usize;
            group.active.iter().for_each(|&lane| {
                group.memories[memory.index()][usize::from(lane) * size..][..size].fill(0)
            });
        }
        Inst::Load { to, scalar, address } => {
            let stride = resolve(group, program, address, *scalar, to.len());
            let Workgroup { registers, memories, active, offsets, .. } = group;
            let bytes: &[u8] = if program.memory(address.memory).space == Space::Buffer {
                &buffers[address.memory.index()]
            } else {
                &memories[address.memory.index()]
            };
            for (component, to) in to.iter().enumerate() {
                let (values, within) =
                    (&mut registers[to.index()], component * scalar.size() as usize);
                by_size!(*scalar, |scalar| for (&lane, &offset) in active.iter().zip(&*offsets) {
                    let (lane, at) = (usize::from(lane), offset as usize);
                    values[lane] = if offset == OUTSIDE {
                        0
                    } else {
                        scalar.read(&bytes[lane * stride + at + within..])
                    };
                });
            }
        }
        Inst::Store { values, scalar, address } => {
            let stride = resolve(group, program, address, *scalar, values.len());
            let Workgroup { registers, memories, active, offsets, .. } = group;
            let bytes = writable(program, address, buffers, memories);
            for (component, value) in values.iter().enumerate() {
                let (values, within) =
                    (&registers[value.index()], component * scalar.size() as usize);
                by_size!(*scalar, |scalar| for (&lane, &offset) in active.iter().zip(&*offsets) {
                    if offset != OUTSIDE {
                        let lane = usize::from(lane);
                        scalar.write(
                            values[lane],
                            &mut bytes[lane * stride + offset as usize + within..],
                        );
                    }
                });
            }
        }
        Inst::Atomic { to, op, value, expected, address } => {
            let ty = kernel.ty(*to);
            let stride = resolve(group, program, address, ty, 1);
            let Workgroup { registers, memories, active, offsets, .. } = group;
            let bytes = writable(program, address, buffers, memories);
            for (&lane, &offset) in active.iter().zip(&*offsets) {
                let (lane, mut old) = (usize::from(lane), 0);
                if offset != OUTSIDE {
                    let cell = &mut bytes[lane * stride + offset as usize..];
                    old = ty.read(cell);
                    ty.write(
                        op.eval(
                            ty,
                            old,
                            registers[value.index()][lane],
                            registers[expected.index()][lane],
                        ),
                        cell,
                    );
                }
                registers[to.index()][lane] = old;
            }
        }
        Inst::Collective { to, op, value, lane } => {
            let mut results = std::mem::take(&mut group.registers[to.index()]);
            let width = program.subgroup_size as usize;
            for lanes in subgroups(&group.active, program.subgroup_size) {
                collective(
                    *op,
                    kernel.ty(*to),
                    width,
                    lanes,
                    group.register(*value),
                    group.register(*lane),
                    &mut results,
                );
            }
            group.registers[to.index()] = results;
        }
        _ => {}
    }
}

/// The active lanes, one subgroup at a time.
pub fn subgroups(active: &[u16], width: u32) -> impl Iterator<Item = &[u16]> {
    let mut rest = active;
    std::iter::from_fn(move || {
        let end = u32::from(*rest.first()?) | (width - 1);
        let own;
        (own, rest) = rest.split_at(rest.partition_point(|&lane| u32::from(lane) <= end));
        Some(own)
    })
}

/// The lane that `lane` reads in a shuffle that names `wanted`.
pub fn shuffle_source(lane: usize, wanted: u64, width: usize) -> usize {
    (lane & !(width - 1)) | (wanted as usize & (width - 1))
}

fn collective(
    op: Collective,
    ty: Scalar,
    width: usize,
    lanes: &[u16],
    values: &[u64],
    wanted: &[u64],
    results: &mut [u64],
) {
    let each = || lanes.iter().map(|&lane| usize::from(lane));
    match op {
        Collective::First => each().for_each(|lane| results[lane] = values[usize::from(lanes[0])]),
        Collective::Shuffle => {
            each().for_each(|lane| {
                results[lane] =
                    values.get(shuffle_source(lane, wanted[lane], width)).copied().unwrap_or(0)
            });
        }
        Collective::Reduce(combine)
        | Collective::InclusiveScan(combine)
        | Collective::ExclusiveScan(combine) => {
            let mut total = combine.identity(ty);
            for lane in each() {
                let before = total;
                total = combine.eval(ty, ty, [total, values[lane], 0]);
                results[lane] =
                    if op == Collective::ExclusiveScan(combine) { before } else { total };
            }
            if op == Collective::Reduce(combine) {
                each().for_each(|lane| results[lane] = total);
            }
        }
    }
}

/// The lanes for which temporaries are computed. Idle ones in between come along, since they cannot be holding an
/// older value of the same temporary.
fn span_of(group: &Workgroup, kernel: &Kernel) -> Range<usize> {
    match group.active[..] {
        _ if kernel.lock_step => 0..group.pcs.len(),
        [first, .., last] | [first @ last] => first.into()..usize::from(last) + 1,
        [] => 0..0,
    }
}

fn compute(group: &mut Workgroup, kernel: &Kernel, to: Reg, op: Op, args: [Reg; 3]) {
    let lanes = span_of(group, kernel);
    let mut results = std::mem::take(&mut group.registers[to.index()]);
    let [a, b, c] = args.map(|arg| &group.register(arg)[lanes.clone()]);
    let (ty, result_ty) = (kernel.ty(args[0]), kernel.ty(to));
    let out = &mut results[lanes.clone()];

    #[inline(always)]
    fn each(out: &mut [u64], [a, b, c]: [&[u64]; 3], apply: impl Fn([u64; 3]) -> u64) {
        out.iter_mut()
            .zip(a)
            .zip(b)
            .zip(c)
            .for_each(|(((out, &a), &b), &c)| *out = apply([a, b, c]));
    }
    // A constant operation and type fold `eval` down to one machine instruction.
    macro_rules! specialised {
        ($($ty:ident: $($op:ident)*;)*) => {
            match (ty, op) {
                $($((Scalar::$ty, Op::$op) => each(out, [a, b, c], |args| Op::$op.eval(Scalar::$ty, result_ty, args)),)*)*
                (_, Op::Select) => each(out, [a, b, c], |args| Op::Select.eval(ty, ty, args)),
                _ => each(out, [a, b, c], |args| op.eval(ty, result_ty, args)),
            }
        };
    }
    if kernel.registers[to.index()].is_variable && group.active.len() < lanes.len() {
        group
            .active
            .iter()
            .map(|&lane| usize::from(lane) - lanes.start)
            .for_each(|lane| out[lane] = a[lane]);
    } else if op.is_move(ty, result_ty) {
        out.copy_from_slice(a);
    } else if op == Op::Convert && ty.is_integer() && result_ty.is_integer() {
        let (spare, mask) = (if ty.is_signed() { 64 - ty.bits() } else { 0 }, result_ty.mask());
        each(out, [a, b, c], |[a, ..]| ((a << spare) as i64 >> spare) as u64 & mask);
    } else {
        specialised! {
            U32: Add Sub Mul Div Rem And Or Xor Shl Shr Eq Ne Lt Le Gt Ge;
            I32: Add Sub Mul Min Max And Eq Ne Lt Le Gt Ge;
            U64: Add Sub Mul Shl Eq Ne Lt Le Gt Ge;
            F32: Add Sub Mul Div Lt Le Gt;
            Bool: Not And Or;
        }
    }
    group.registers[to.index()] = results;
}

/// Fills in the group's `offsets`. Returns how far apart the lanes' copies of the memory lie.
fn resolve(
    group: &mut Workgroup,
    program: &Program,
    address: &Address,
    scalar: Scalar,
    count: usize,
) -> usize {
    let memory = program.memory(address.memory);
    let (bytes, offsets) =
        (u64::from(scalar.size()) * count as u64, &group.registers[address.offset.index()]);
    let misaligned = u64::from(scalar.size() - 1);
    let checked = |offset: u64| {
        if offset + bytes <= memory.size.into() && offset & misaligned == 0 {
            offset as u32
        } else {
            OUTSIDE
        }
    };
    group.offsets.clear();
    match group.unbroken() {
        Some(lanes) => group.offsets.extend(offsets[lanes].iter().map(|&offset| checked(offset))),
        None => group
            .offsets
            .extend(group.active.iter().map(|&lane| checked(offsets[usize::from(lane)]))),
    }
    for subscript in &address.subscripts {
        let (indices, ty) = (
            &group.registers[subscript.index.index()],
            program.kernel(group.kernel).ty(subscript.index),
        );
        for (&lane, offset) in group.active.iter().zip(&mut group.offsets) {
            if !subscript.admits(ty.signed(indices[usize::from(lane)])) {
                *offset = OUTSIDE;
            }
        }
    }
    if memory.space == Space::Private { memory.size as usize } else { 0 }
}

fn writable<'a>(
    program: &Program,
    address: &Address,
    buffers: &'a mut Buffers,
    locals: &'a mut [Vec<u8>],
) -> &'a mut [u8] {
    let index = address.memory.index();
    if program.memory(address.memory).space == Space::Buffer {
        &mut Rc::make_mut(&mut buffers[index])[..]
    } else {
        &mut locals[index]
    }
}
