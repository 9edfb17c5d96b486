//! Which lanes of a workgroup the schedule lets run.
//!
//! The lanes are divided into teams of equal size: the whole workgroup, its subgroups, or single
//! lanes. One team has the turn until it waits at a barrier, ends, or has had its share of steps.

use crate::WAITING;
use base::schedule::Schedule;
use std::ops::Range;

/// A lane that spins for another must give way in the end.
const LONGEST_TURN: u32 = 4096;
/// A random turn has fewer further steps than this.
const RANDOM_TURNS: usize = 6;

/// A linear congruential generator. Shared links name a seed and a step, so it must never change.
#[derive(Clone)]
pub(crate) struct Dice(u64);

impl Dice {
    pub fn for_schedule(schedule: Schedule) -> Dice {
        Dice(schedule.seed().unwrap_or(0).into())
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005);
        self.0 = self.0.wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Team {
    /// Empty until one is chosen.
    pub lanes: Range<usize>,
    steps_left: u32,
}

/// How many lanes stay together.
#[derive(Clone, Copy)]
pub(crate) struct Sizes {
    pub subgroup: usize,
    /// The fewest that the kernel allows: a subgroup if its lanes exchange values, or else 1.
    pub smallest: usize,
}

impl Team {
    /// Decides who takes the next step, from each lane's place. False if no lane can run.
    pub fn choose(
        &mut self,
        pcs: &[u32],
        schedule: Schedule,
        sizes: Sizes,
        dice: &mut Dice,
    ) -> bool {
        let can_run = |lanes: &Range<usize>| pcs[lanes.clone()].iter().any(|&pc| pc < WAITING);
        if self.steps_left > 0 && can_run(&self.lanes) {
            self.steps_left -= 1;
            return true;
        }
        let size = match schedule {
            Schedule::LockStep | Schedule::Overlapping => pcs.len(),
            Schedule::WarpByWarp => sizes.subgroup,
            Schedule::Reversed | Schedule::Random(_) | Schedule::Interleaved(_) => sizes.smallest,
        };
        let count = pcs.len().div_ceil(size);
        let previous = (!self.lanes.is_empty()).then_some(self.lanes.start / size);
        // Adding this, round the circle of teams, goes one back.
        let backwards = count - 1;
        let first = match schedule {
            Schedule::Random(_) | Schedule::Interleaved(_) => dice.below(count),
            Schedule::Reversed => previous.unwrap_or(0) + backwards,
            _ => previous.map_or(0, |team| team + 1),
        };
        let direction = if schedule == Schedule::Reversed { backwards } else { 1 };
        let steps_left = match schedule.seed() {
            Some(_) => dice.below(RANDOM_TURNS) as u32,
            None => LONGEST_TURN,
        };

        for tried in 0..count {
            let team = (first + tried * direction) % count;
            let lanes = team * size..pcs.len().min((team + 1) * size);
            if can_run(&lanes) {
                *self = Team { lanes, steps_left };
                return true;
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::FINISHED;

    /// The teams that get a turn, among six lanes in subgroups of four, if each runs to its end.
    fn turns(schedule: Schedule) -> Vec<Range<usize>> {
        let sizes = Sizes { subgroup: 4, smallest: 1 };
        let mut dice = Dice::for_schedule(schedule);
        let mut pcs = [0; 6];
        let mut team = Team::default();
        let mut turns = vec![];
        while team.choose(&pcs, schedule, sizes, &mut dice) {
            pcs[team.lanes.clone()].fill(FINISHED);
            turns.push(team.lanes.clone());
        }
        turns
    }

    #[test]
    fn each_schedule_gives_every_lane_a_turn_in_its_own_order() {
        let starts = |schedule| turns(schedule).iter().map(|team| team.start).collect::<Vec<_>>();
        assert_eq!(starts(Schedule::LockStep), [0]);
        assert_eq!(turns(Schedule::WarpByWarp), [0..4, 4..6]);
        assert_eq!(starts(Schedule::Reversed), [5, 4, 3, 2, 1, 0]);
        let mut shuffled = starts(Schedule::Random(1));
        assert_ne!(shuffled, starts(Schedule::Random(2)));
        shuffled.sort_unstable();
        assert_eq!(shuffled, [0, 1, 2, 3, 4, 5]);
    }
}
