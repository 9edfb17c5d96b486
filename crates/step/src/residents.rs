//! The workgroups of a launch that have begun and not ended, and whose turn it is.
//!
//! Under most schedules there is one, and the next begins when it ends. Under those that overlap
//! there are several, and the turn passes between them after every statement.

use crate::Workgroup;
use crate::team::Dice;
use base::schedule::Schedule;
use std::ops::Range;

/// Enough for any two neighbours, and a few more, to meet in every order.
const MOST_OVERLAPPING: usize = 4;

#[derive(Clone)]
pub(crate) struct Residents {
    /// Never empty. Until a workgroup is admitted, it holds one that stands ready.
    workgroups: Vec<Workgroup>,
    current: usize,
    /// The indices of all that are to run.
    range: Range<u32>,
    begun: u32,
    schedule: Schedule,
}

impl Residents {
    /// `range` is not empty.
    pub fn new(ready: Workgroup, range: Range<u32>, schedule: Schedule) -> Residents {
        Residents { workgroups: vec![ready], current: 0, range, begun: 0, schedule }
    }

    pub fn current(&self) -> &Workgroup {
        &self.workgroups[self.current]
    }

    pub fn current_mut(&mut self) -> &mut Workgroup {
        &mut self.workgroups[self.current]
    }

    pub fn count(&self) -> usize {
        self.workgroups.len()
    }

    pub fn ended(&self) -> u32 {
        self.begun - self.workgroups.iter().filter(|group| !group.has_ended()).count() as u32
    }

    pub fn any_is_under_way(&self) -> bool {
        self.workgroups.iter().any(|group| group.steps > 0 && !group.has_ended())
    }

    /// Begins one more workgroup at the start of the launch, if there is room, and makes it
    /// current.
    pub fn admit(&mut self) -> bool {
        let room = if self.schedule.overlaps_workgroups() { MOST_OVERLAPPING } else { 1 };
        let admitted = self.begun as usize;
        if admitted == room.min(self.range.len()) {
            return false;
        }
        if admitted > 0 {
            self.workgroups.push(self.current().clone());
        }
        self.current = admitted;
        // The host routine has slot 0.
        self.current_mut().slot = 1 + admitted;
        self.replace_current()
    }

    /// Begins the next workgroup in the place of the current one, if any is left.
    pub fn replace_current(&mut self) -> bool {
        let count = self.range.len() as u32;
        if self.begun == count {
            return false;
        }
        let within = match self.schedule {
            Schedule::LockStep | Schedule::WarpByWarp | Schedule::Overlapping => self.begun,
            Schedule::Reversed => count - 1 - self.begun,
            Schedule::Random(seed) | Schedule::Interleaved(seed) => {
                ((u64::from(seed) + u64::from(self.begun)) % u64::from(count)) as u32
            }
        };
        self.begun += 1;
        let index = self.range.start + within;
        self.current_mut().restart(index);
        true
    }

    /// Drops the current workgroup, which is not the only one, and gives the turn to the next.
    pub fn retire_current(&mut self) {
        self.workgroups.remove(self.current);
        self.current %= self.count();
    }

    pub fn pass_turn(&mut self, dice: &mut Dice) {
        let count = self.count();
        if count > 1 {
            self.current = match self.schedule {
                Schedule::Interleaved(_) => dice.below(count),
                _ => (self.current + 1) % count,
            };
        }
    }
}
