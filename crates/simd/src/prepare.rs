//! Brings a kernel into the form that the emitter takes, and chooses how many lanes run at once.

use super::offsets::Offsets;
use ir::uniformity::{Among, Uniformity};
use ir::*;

pub struct Prepared {
    pub kernel: Kernel,
    /// Private memories have become workgroup memories, with room for every lane.
    pub memories: Vec<Memory>,
    /// Lanes in a chunk: 1, or a multiple of 4.
    pub chunk: u32,
    /// Whether its workgroups run on several threads.
    pub is_threaded: bool,
    pub in_chunk: Uniformity,
    pub in_workgroup: Uniformity,
    pub offsets: Offsets,
}

pub fn prepare(program: &Program, kernel: &Kernel, mode: super::Mode) -> Prepared {
    let (mut b, body) = Builder::reopen(program.memories.clone(), kernel.clone());
    simplify::simplify(&mut b, body, simplify::Aim::Speed);
    super::maths::expand(&mut b);
    let chunk = if mode.one_lane { 1 } else { chunk_size(&b.kernel, program.subgroup_size) };
    let is_threaded = mode.threads > 1 && !is_mostly_atomics(&b);
    cut_between_rows(&mut b, chunk);
    let mut body = std::mem::take(&mut b.kernel.body);
    wrap_tail(&mut b, Label::KERNEL, &mut body);
    for_each_block_mut(&mut body, &mut |block| {
        for stmt in block.iter_mut().filter(|stmt| stmt.has_barrier()) {
            if let Stmt::Block { label, body } = stmt {
                wrap_tail(&mut b, *label, body);
            }
        }
    });
    b.kernel.body = body;
    let lanes = Uniformity::new(&b.kernel, &b.memories, Among::Workgroup);
    let mut parts_at_cut = lanes.has_divergent_barrier || lanes.leaky.contains(&Label::KERNEL);
    for_each_stmt(&b.kernel.body, &mut |stmt| {
        parts_at_cut |= matches!(stmt, Stmt::Block { label, .. } | Stmt::Loop { label, .. } if lanes.leaky.contains(label) && stmt.has_barrier());
    });
    if parts_at_cut {
        converge::converge(&mut b, &[]);
    }
    spread_private_memories(&mut b, chunk);
    let [in_chunk, in_workgroup] = [Among::Chunk(chunk), Among::Workgroup]
        .map(|among| Uniformity::new(&b.kernel, &b.memories, among));
    let offsets = Offsets::new(&b.kernel, chunk);
    Prepared {
        kernel: b.kernel,
        memories: b.memories,
        chunk,
        is_threaded,
        in_chunk,
        in_workgroup,
        offsets,
    }
}

/// Between threads an atomic costs more than a second thread gains, unless lanes first combine their values.
fn is_mostly_atomics(b: &Builder) -> bool {
    let mut has_other_work = false;
    for_each_stmt(&b.kernel.body, &mut |stmt| {
        has_other_work |= matches!(stmt, Stmt::Inst(Inst::Barrier(_) | Inst::Collective { .. }, _))
    });
    !has_other_work
        && any_inst(
            &b.kernel.body,
            |inst| matches!(inst, Inst::Atomic { address, .. } if b.memories[address.memory.index()].space == Space::Buffer),
        )
}

fn chunk_size(kernel: &Kernel, subgroup_size: u32) -> u32 {
    /// Four vectors in flight hide the latency of arithmetic; more would spill.
    const BEST: u32 = 16;
    let enough = kernel.lanes().next_power_of_two().max(4);
    if kernel.lock_step || kernel.uses_subgroups() {
        return subgroup_size.min(enough);
    }
    // Each vector in flight takes a local for every register.
    if kernel.registers.len() as u64 > base::limits::SIMD_LOCALS / 8 {
        return 4;
    }
    let row = kernel.workgroup_size[0];
    let within_row = if row < kernel.lanes() && row.is_multiple_of(4) {
        1 << row.trailing_zeros()
    } else {
        BEST
    };
    BEST.min(enough).min(within_row)
}

/// A lane that reads many rows of a buffer leaps through memory faster than the cache can follow. A barrier before each
/// row makes the whole workgroup read it from end to end.
fn cut_between_rows(b: &mut Builder, chunk: u32) {
    const MANY: usize = 8;
    let (offsets, row) = (Offsets::new(&b.kernel, chunk), 4 * b.kernel.lanes());
    let mut rows = rustc_hash::FxHashMap::<(MemoryId, Reg), Vec<(usize, u32)>>::default();
    for (at, stmt) in
        b.kernel.body.iter().enumerate().take_while(|(_, stmt)| stmt.escapes().is_empty())
    {
        if let Stmt::Inst(Inst::Load { address, .. }, _) = stmt
            && b.memories[address.memory.index()].space == Space::Buffer
        {
            let (base, bytes) = offsets.split(address.offset);
            let loads = rows.entry((address.memory, base)).or_default();
            loads.extend(
                loads
                    .last()
                    .is_none_or(|last| bytes.abs_diff(last.1) >= row)
                    .then_some((at, bytes)),
            );
        }
    }
    let longest = rows
        .into_values()
        .max_by_key(Vec::len)
        .filter(|loads| loads.len() >= MANY && b.kernel.lanes() > chunk);
    for &(at, _) in longest.iter().flatten().skip(1).collect::<Vec<_>>().into_iter().rev() {
        b.kernel.body.insert(at, Stmt::Inst(Inst::Barrier(Fences::ALL), b.span));
    }
}

/// Gives the code after a block's last barrier a block of its own, so that lanes may leave it as they like.
fn wrap_tail(b: &mut Builder, label: Label, body: &mut Block) {
    let mut tail =
        body.split_off(body.iter().rposition(Stmt::has_barrier).map_or(0, |last| last + 1));
    let own = b.label();
    for_each_block_mut(&mut tail, &mut |block| match block.last_mut() {
        Some(Stmt::Exit(target)) if *target == label => *target = own,
        _ => {}
    });
    body.extend(b.block(|b| b.labelled(own, tail)));
}

/// A memory of words is interleaved, so that lanes at one index are contiguous; others lie lane after lane.
fn spread_private_memories(b: &mut Builder, chunk: u32) {
    let lanes = b.kernel.lanes().next_multiple_of(chunk);
    let private: Vec<MemoryId> = b
        .kernel
        .memories()
        .into_iter()
        .filter(|id| b.memories[id.index()].space == Space::Private)
        .collect();
    let mut body = std::mem::take(&mut b.kernel.body);
    for id in private {
        let size = b.memories[id.index()].size.next_multiple_of(8);
        let is_word = |inst: &Inst| matches!(inst, Inst::Load { scalar, .. } | Inst::Store { scalar, .. } if scalar.size() == 4);
        let interleaved = !any_inst(&body, |inst| inst.memory() == Some(id) && !is_word(inst));
        let (offset_scale, lane_scale) = if interleaved { (lanes, 4) } else { (1, size) };
        for_each_block_mut(&mut body, &mut |block| {
            b.open();
            for mut stmt in block.drain(..) {
                if let Stmt::Inst(inst, span) = &mut stmt
                    && let Some(address) = inst.address_mut().filter(|address| address.memory == id)
                {
                    b.span = *span;
                    let (lane, lane_scale, scaled) = (
                        b.builtin(Builtin::LaneIndex),
                        b.u32(lane_scale),
                        b.with(Op::Mul, address.offset, offset_scale),
                    );
                    address.offset = b.multiply_add(lane, lane_scale, scaled);
                }
                b.push(stmt);
            }
            *block = b.close();
        });
        b.memories[id.index()] = Memory {
            space: Space::Workgroup,
            size: size * lanes,
            contents: Contents::Unwritten,
            ..b.memories[id.index()].clone()
        };
    }
    b.kernel.body = body;
}
