//! The little that is kept of every step: where it was, who ran it, and what it wrote.

use check::{Access, access_of};
use ir::{Inst, KernelId, MemoryId, SiteId, Space};
use step::{Event, Now, Observer};

const MOST_WRITES: usize = 3_000_000;
/// What an event costs the interpreter apart from its lanes, in operations of single lanes.
const WORK_PER_EVENT: usize = 24;

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub kernel: KernelId,
    pub site: SiteId,
    /// How many lanes ran it.
    pub active: u16,
    pub has_barrier: bool,
    /// Whether it is the first of its workgroup.
    pub begins_workgroup: bool,
    /// Which lanes were active. Past 64 lanes, each bit stands for several neighbours.
    pub mask: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Write {
    pub step: u32,
    pub memory: MemoryId,
    pub offset: u32,
    pub bytes: u16,
    pub lane: u16,
}

#[derive(Default)]
pub(crate) struct History {
    pub steps: Vec<Step>,
    pub writes: Vec<Write>,
    /// In operations of single lanes.
    pub work_since_checkpoint: usize,
    next_step_begins_workgroup: bool,
}

impl Observer for History {
    fn observe(&mut self, now: &Now, event: Event) {
        self.work_since_checkpoint += WORK_PER_EVENT + now.group.active.len();
        match event {
            Event::WorkgroupBegan | Event::LaunchBoundary => self.next_step_begins_workgroup = true,
            Event::Executed(&Inst::Step(site), _) => self.add_step(now, site),
            Event::Executed(Inst::Barrier(_), _) => {
                if let Some(step) = self.steps.last_mut() {
                    step.has_barrier = true;
                }
            }
            Event::Executed(
                inst @ (Inst::Store { address, .. } | Inst::Atomic { address, .. }),
                _,
            ) => {
                if let Some((Access::Write | Access::Atomic, bytes)) = access_of(now, inst) {
                    self.add_writes(now, address.memory, bytes);
                }
            }
            _ => {}
        }
    }
}

impl History {
    fn add_step(&mut self, now: &Now, site: SiteId) {
        let group = now.group;
        self.steps.push(Step {
            kernel: group.kernel,
            site,
            active: group.active.len() as u16,
            has_barrier: false,
            begins_workgroup: std::mem::take(&mut self.next_step_begins_workgroup),
            mask: mask(&group.active, group.pcs.len()),
        });
    }

    fn add_writes(&mut self, now: &Now, memory: MemoryId, bytes: u32) {
        if now.program.memory(memory).space == Space::Private || self.writes.len() >= MOST_WRITES {
            return;
        }
        for (lane, offset) in now.group.accesses() {
            self.writes.push(Write {
                step: now.step,
                memory,
                offset,
                bytes: bytes as u16,
                lane: lane as u16,
            });
        }
    }
}

fn mask(active: &[u16], lane_count: usize) -> u64 {
    let lanes_per_bit = lane_count.div_ceil(64).next_power_of_two();
    let shift = lanes_per_bit.ilog2();
    let mut mask = 0;
    for lane in active {
        mask |= 1 << (lane >> shift);
    }
    mask
}

#[cfg(test)]
mod tests {
    use super::mask;

    #[test]
    fn lanes_share_a_bit_only_past_sixty_four() {
        assert_eq!(mask(&[0, 2, 63], 64), 1 << 63 | 0b101);
        assert_eq!(mask(&[0, 1, 4], 65), 0b101);
        assert_eq!(mask(&[1023], 1024), 1 << 63);
    }
}
