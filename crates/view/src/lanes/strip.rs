//! The whole run: time across, lanes down, filled where a lane was active.

use crate::geometry::stretches;
use protocol::Action;
use protocol::markup::{class_if, does, put};
use std::ops::Range;
use trace::Step;

const MOST_COLUMNS: usize = 160;

/// Its units are columns across and bits of [`Step::mask`] down; the page stretches it.
pub(super) struct Strip {
    height: u32,
    columns: Vec<Column>,
}

/// A stretch of steps, shown by the current step if that is among them, or else by the first.
struct Column {
    first_step: u32,
    is_current: bool,
    filled: Vec<Range<u32>>,
}

impl Strip {
    pub fn new(steps: &[Step], current_step: u32) -> Strip {
        let current_index = (current_step as usize).checked_sub(1);
        let mut columns = vec![];
        for stretch in stretches(steps.len(), MOST_COLUMNS) {
            let current = current_index.filter(|index| stretch.contains(index));
            columns.push(Column {
                first_step: stretch.start as u32 + 1,
                is_current: current.is_some(),
                filled: runs_of_ones(steps[current.unwrap_or(stretch.start)].mask),
            });
        }
        let ever_active = steps.iter().fold(1, |lanes, step| lanes | step.mask);
        Strip { height: ever_active.ilog2() + 1, columns }
    }

    pub fn render(&self) -> String {
        let width = self.columns.len();
        let height = self.height;
        let mut out = String::new();
        put!(out, r#"<p class="aside">Which lanes ran when: time across, lanes down</p>"#);
        put!(out, r#"<svg class="strip" role="img" aria-label="Active lanes over the whole run" "#);
        put!(out, r#"viewBox="0 0 {width} {height}" preserveAspectRatio="none">"#);
        for (x, column) in self.columns.iter().enumerate() {
            let current = class_if(column.is_current, "current");
            put!(out, r#"<g class="{current}" {}>"#, does(&Action::Step(column.first_step)));
            put!(out, r#"<rect x="{x}" width="1" height="{height}"/><path d=""#);
            for run in &column.filled {
                put!(out, "M{x} {}h.86v{}h-.86z", run.start, run.len());
            }
            put!(out, r#""/></g>"#);
        }
        out + "</svg>"
    }
}

fn runs_of_ones(mut mask: u64) -> Vec<Range<u32>> {
    let mut runs = vec![];
    while mask != 0 {
        let start = mask.trailing_zeros();
        let end = start + (mask >> start).trailing_ones();
        runs.push(start..end);
        mask &= u64::MAX.unbounded_shl(end);
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::{Strip, runs_of_ones};
    use crate::testing::run;

    #[test]
    fn a_run_may_reach_the_top_bit() {
        assert_eq!(runs_of_ones(u64::MAX << 60 | 0b110), [1..3, 60..64]);
        assert_eq!(runs_of_ones(0), []);
    }

    #[test]
    fn a_column_is_filled_where_its_lanes_ran() {
        let strip = Strip::new(&run("if i % 4 < 2 { out[i] = 1; }").trace.steps, 2);
        assert_eq!(strip.height, 8);
        assert!(strip.columns[1].is_current && !strip.columns[0].is_current);
        assert_eq!(strip.columns[1].filled, [0..2, 4..6]);
    }
}
