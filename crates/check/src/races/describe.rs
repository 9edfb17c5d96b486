//! The words for a race, and its likeliest repair.

use super::order::GroupOrder;
use super::shadow::Accessor;
use crate::Access;
use crate::findings::{Happened, lane_name};
use base::finding::{Finding, Kind};
use base::source::Span;
use base::words;
use ir::{Address, Inst, Reg, Space};
use step::Now;

pub(super) struct Race<'a> {
    pub now: &'a Now<'a>,
    /// The second party's instruction, and where it goes.
    pub inst: &'a Inst,
    pub address: &'a Address,
    pub offset: u32,
    pub bytes: u32,
    /// The second party's workgroup.
    pub group: &'a GroupOrder,
    pub first: Party,
    pub second: Party,
}

#[derive(Clone, Copy)]
pub(super) struct Party {
    pub accessor: Accessor,
    pub access: Access,
    pub span: Span,
}

impl Party {
    /// Such as "lane 3 writes".
    fn deed(&self, now: &Now) -> String {
        let who = lane_name(now, self.accessor.lane.into(), self.accessor.workgroup);
        format!("{who} {}", self.access.verb())
    }
}

impl Race<'_> {
    pub fn describe(&self) -> Finding {
        let Race { now, first, second, .. } = *self;
        let source = &now.program.source;
        let element = now.program.memory(self.address.memory).element(self.offset, self.bytes);
        let mut message = format!(
            "{} `{element}` on line {} and {} it on line {}, with nothing to order the two.",
            words::capitalised(&first.deed(now)),
            source.line_name(first.span),
            second.deed(now),
            source.line_name(second.span),
        );
        if self.stores_equal_values() {
            message.push_str(" The values are equal, but it is still a race.");
        }
        let mut lanes = vec![u32::from(second.accessor.lane)];
        if self.is_within_a_workgroup() {
            lanes.push(first.accessor.lane.into());
        }
        lanes.sort_unstable();
        Finding::new(Kind::DataRace, message)
            .help(self.repair())
            .label(second.span, format!("{} `{element}`", second.deed(now)))
            .label(first.span, format!("{} `{element}`", first.deed(now)))
            .at(now, lanes, Some(element))
    }

    fn is_within_a_workgroup(&self) -> bool {
        self.first.accessor.workgroup == self.second.accessor.workgroup
    }

    fn stores_equal_values(&self) -> bool {
        let Race { now, first, second, .. } = *self;
        let Inst::Store { values, .. } = self.inst else { return false };
        let is_equal = |&value: &Reg| {
            let of = |party: Party| now.group.register(value)[usize::from(party.accessor.lane)];
            let are_together = first.accessor.time == second.accessor.time;
            now.kernel.constant(value).is_some() || (are_together && of(first) == of(second))
        };
        first.access == Access::Write && first.span == second.span && values.iter().all(is_equal)
    }

    fn repair(&self) -> &'static str {
        let Race { now, first, second, .. } = *self;
        let is_buffer = now.program.memory(self.address.memory).space == Space::Buffer;
        let has_barrier_between = first.accessor.time < self.group.any_barrier;
        let are_both_writes = first.access == Access::Write && second.access == Access::Write;
        if first.access.is_atomic() || second.access.is_atomic() {
            "An atomic is safe only beside other atomics. Make both accesses atomic, or order them \
             with a barrier or a second launch."
        } else if !self.is_within_a_workgroup() {
            "No barrier orders different workgroups. Use an atomic, give each workgroup its own \
             element, or finish in a second launch."
        } else if has_barrier_between && is_buffer {
            "A barrier lies between them, but it does not fence buffers. Use `storageBarrier()`, \
             or in OpenCL `CLK_GLOBAL_MEM_FENCE`."
        } else if has_barrier_between {
            "A barrier lies between them, but it does not fence workgroup memory. Use \
             `workgroupBarrier()`, or in OpenCL `CLK_LOCAL_MEM_FENCE`."
        } else if are_both_writes || self.updates_in_place() {
            "Several lanes write one element, so all but one update can be lost. Use an atomic, or \
             give each lane its own element and combine them in a tree."
        } else if let Some(repair) = now.program.rules.subgroup_race_repair
            && self.is_in_a_last_warp()
        {
            repair
        } else if second.access == Access::Write {
            "Put a barrier between the read and the write: between the rounds of a loop, or within \
             one statement by reading into a variable first."
        } else {
            "Put a barrier between the write and the read, where every lane reaches it."
        }
    }

    /// Whether several lanes are storing to this very element, as in `total += x`.
    fn updates_in_place(&self) -> bool {
        let same = self.now.group.accesses().filter(|&(_, offset)| offset == self.offset);
        self.second.access == Access::Write && !self.address.uniform && same.count() > 1
    }

    /// Whether this looks like the end of a reduction, where one warp goes on without barriers.
    fn is_in_a_last_warp(&self) -> bool {
        const WARP: usize = 32;
        let differing_bits = u32::from(self.first.accessor.lane ^ self.second.accessor.lane);
        differing_bits < self.now.program.subgroup_size
            && self.group.any_barrier > 0
            && self.now.group.active.len() <= WARP
    }
}
