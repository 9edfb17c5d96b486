//! The little that is kept of every step: where it was, who ran it, and what it wrote.

use base::finding::Position;
use check::{Access, access_of};
use ir::{Inst, KernelId, MemoryId, SiteId, Space};
use step::{Event, Now, Observer};

const MOST_WRITES: usize = 3_000_000;

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub kernel: KernelId,
    pub site: SiteId,
    /// How many lanes ran it.
    pub active: u16,
    pub has_barrier: bool,
    /// `None` in the host routine.
    pub position: Option<Position>,
    /// Which lanes were active. Past 64 lanes, each bit stands for several neighbours.
    pub mask: u64,
}

impl Step {
    /// Whether one workgroup took both.
    pub fn shares_workgroup(&self, other: &Step) -> bool {
        let workgroup = |step: &Step| step.position.map(|own| (own.launch, own.workgroup));
        workgroup(self) == workgroup(other)
    }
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
}

impl Observer for History {
    fn observe(&mut self, now: &Now, event: Event) {
        match event {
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
            position: now.position(),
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
