//! Lanes stand in a line above the cells. A read points up to its lane, and a write down to its
//! cell.

use super::layout::{GAP, Grid};
use super::page::{Page, Touch};
use crate::geometry::Point;

const MOST_LANES: usize = 32;
const MOST_ARROWS_PER_LANE: usize = 8;

pub(super) struct LaneArrows {
    pub lane: u32,
    pub x: f32,
    pub is_chosen: bool,
    pub arrows: Vec<Arrow>,
}

pub(super) struct Arrow {
    /// On the top edge of the cell.
    pub end: Point,
    pub writes: bool,
}

pub(super) fn lay_out(page: &Page, grid: &Grid, chosen_lane: u32) -> Vec<LaneArrows> {
    let touches: Vec<&Touch> =
        page.touches.iter().filter(|touch| page.shown.contains(&touch.cell)).collect();
    let mut all_lanes: Vec<u32> = touches.iter().map(|touch| touch.lane).collect();
    all_lanes.sort_unstable();
    all_lanes.dedup();

    let chosen_index = all_lanes.binary_search(&chosen_lane).unwrap_or(0);
    let Some(lanes) = all_lanes.chunks(MOST_LANES).nth(chosen_index / MOST_LANES) else {
        return vec![];
    };
    let room = grid.size.width - (grid.margin + GAP);
    let spacing = (room / lanes.len() as f32).min(grid.column_width.max(20.0));

    let mut line = vec![];
    for (index, &lane) in lanes.iter().enumerate() {
        let own = touches.iter().filter(|touch| touch.lane == lane);
        line.push(LaneArrows {
            lane,
            x: grid.margin + (index as f32 + 0.5) * spacing,
            is_chosen: lane == chosen_lane,
            arrows: own.take(MOST_ARROWS_PER_LANE).map(|touch| arrow(grid, touch)).collect(),
        });
    }
    line
}

/// Reads meet a cell left of its middle and writes right of it, so that both can be seen.
fn arrow(grid: &Grid, touch: &Touch) -> Arrow {
    let corner = grid.corner(touch.cell);
    let across = if touch.writes { 0.62 } else { 0.34 };
    Arrow {
        end: Point { x: corner.x + grid.column_width * across, ..corner },
        writes: touch.writes,
    }
}
