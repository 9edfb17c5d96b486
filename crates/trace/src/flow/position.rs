//! Where a workgroup is in its kernel, counting the iterations of loops.
//!
//! The interpreter does not count iterations, so they are inferred. Each lane remembers the
//! [`Path`] of the last statement that it ran. The next statement inherits the iteration of each
//! loop that the two share, and starts every other loop at 0. Code is laid out in a line, so a
//! statement that is not further on than the last means a jump back: the innermost shared loop has
//! gone round.
//!
//! Paths belong to lanes because a schedule may run one lane through a whole loop before another
//! begins it. Both then pass through the same paths.

use ir::SiteId;
use std::rc::Rc;
use step::{Now, Region, RegionKind};

#[derive(Default)]
pub(super) struct Position {
    /// The statement under way.
    pub path: Rc<Path>,
    /// Counts the instructions of that statement.
    pub slot: u32,
    /// How many barriers the workgroup has passed.
    pub barriers: u32,
    /// The last statement that each lane ran.
    lane_paths: Vec<Rc<Path>>,
}

/// A statement, in one iteration of each loop round it.
#[derive(Default)]
pub(super) struct Path {
    /// Outermost first.
    pub iterations: Vec<Iteration>,
    /// The program counter of the statement; `None` before the first.
    pub statement: Option<u32>,
}

#[derive(Clone, Copy)]
pub(super) struct Iteration {
    /// The program counter at which the loop starts.
    pub loop_start: u32,
    /// Counted from 0.
    pub number: u32,
}

/// The loops round a statement, outermost first.
pub(super) fn loops<'a>(now: &Now<'a>, site: SiteId) -> impl Iterator<Item = &'a Region> {
    now.listing.around(site).filter(|region| matches!(region.kind, RegionKind::Loop(_)))
}

impl Position {
    pub fn begin_step(&mut self, now: &Now, site: SiteId) {
        if self.lane_paths.is_empty() {
            self.lane_paths = vec![Rc::clone(&self.path); now.group.pcs.len()];
        }
        let last_path = &self.lane_paths[usize::from(now.group.active[0])];
        let loop_starts = loops(now, site).map(|region| region.code.start);
        self.path = Rc::new(last_path.next(loop_starts, now.listing.steps[site.index()]));
        self.slot = 0;
        for &lane in &now.group.active {
            self.lane_paths[usize::from(lane)] = Rc::clone(&self.path);
        }
    }
}

impl Path {
    /// The path of a lane that goes from this one to `statement`, which is inside these loops.
    fn next(&self, loop_starts: impl Iterator<Item = u32>, statement: u32) -> Path {
        let mut iterations: Vec<Iteration> =
            loop_starts.map(|loop_start| Iteration { loop_start, number: 0 }).collect();
        let shared = (self.iterations.iter().zip(&iterations))
            .take_while(|(old, new)| old.loop_start == new.loop_start)
            .count();
        iterations[..shared].copy_from_slice(&self.iterations[..shared]);

        let jumped_back = self.statement.is_some_and(|last| statement <= last);
        if jumped_back && let Some(innermost) = iterations[..shared].last_mut() {
            innermost.number += 1;
        }
        Path { iterations, statement: Some(statement) }
    }
}

#[cfg(test)]
mod tests {
    use super::Path;
    use expect_test::{Expect, expect};
    use std::ops::Range;

    /// The iteration numbers of a lane that runs `statements` in turn.
    fn check(loops: &[Range<u32>], statements: &[u32], expect: Expect) {
        let mut path = Path::default();
        let mut seen = vec![];
        for statement in statements {
            let around = loops.iter().filter(|code| code.contains(statement));
            path = path.next(around.map(|code| code.start), *statement);
            seen.push(path.iterations.iter().map(|iteration| iteration.number).collect::<Vec<_>>());
        }
        expect.assert_eq(&format!("{seen:?}"));
    }

    #[test]
    fn a_jump_back_begins_an_iteration() {
        check(
            &[1..3, 5..6],
            &[0, 1, 2, 1, 2, 3, 5, 5],
            expect!["[[], [0], [0], [1], [1], [], [0], [1]]"],
        );
    }

    #[test]
    fn an_inner_loop_starts_again_in_each_iteration_of_the_outer() {
        check(
            &[0..4, 1..3],
            &[0, 1, 2, 1, 3, 0, 1],
            expect!["[[0], [0, 0], [0, 0], [0, 1], [0], [1], [1, 0]]"],
        );
    }
}
