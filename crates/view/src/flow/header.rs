//! Lane numbers along the top, on a band for each subgroup.

use super::Subject;
use super::grid::Grid;
use trace::flow::Row;

/// Where a subgroup's band would be narrower than this, a band is a whole workgroup.
const NARROWEST_BAND: f32 = 16.0;
/// The room that a lane's number needs.
const NUMBER_WIDTH: f32 = 30.0;

pub(super) struct Header {
    /// What a column stands for.
    pub unit: &'static str,
    pub bands: Vec<Band>,
    pub numbers: Vec<LaneNumber>,
}

pub(super) struct Band {
    pub x: f32,
    pub width: f32,
}

pub(super) struct LaneNumber {
    pub x: f32,
    pub text: String,
    pub lane: u32,
    pub is_active: bool,
}

impl Header {
    /// Launches differ in width, so the header is that of the top row in sight.
    pub fn new(subject: &Subject, grid: &Grid, top_row: &Row) -> Header {
        let group_width = top_row.group_width.max(1);
        Header {
            unit: if group_width > top_row.lanes { "element" } else { "lane" },
            bands: bands(grid, group_width, subject.scene.now.program.subgroup_size),
            numbers: numbers(subject, grid, group_width),
        }
    }
}

fn bands(grid: &Grid, group_width: u32, subgroup_size: u32) -> Vec<Band> {
    let is_too_narrow = grid.column_width * (subgroup_size as f32) < NARROWEST_BAND;
    let band_size = if is_too_narrow { group_width } else { subgroup_size };
    let visible = grid.visible_columns();
    let mut bands = vec![];
    for column in visible.clone() {
        let lane = column % group_width;
        if column == visible.start || lane.is_multiple_of(band_size) {
            let column_count = (band_size - lane % band_size).min(group_width - lane);
            bands.push(Band {
                x: grid.x(column) - grid.column_width / 2.0 + 1.0,
                width: (grid.column_width * column_count as f32 - 2.0).max(0.5),
            });
        }
    }
    bands
}

fn numbers(subject: &Subject, grid: &Grid, group_width: u32) -> Vec<LaneNumber> {
    let scene = subject.scene;
    let spacing = ((NUMBER_WIDTH / grid.column_width).max(1.0) as u32).next_power_of_two();
    // A number that is wider than its column is moved right, to lie on its own band.
    let shift = if spacing > 1 { 8.0 } else { 0.0 };

    let mut numbers = vec![];
    for column in grid.visible_columns() {
        let lane = column % group_width;
        let workgroup = subject.flow.first_workgroup + column / group_width;
        let is_numbered = if spacing < group_width {
            lane.is_multiple_of(spacing)
        } else {
            column.is_multiple_of(spacing.next_multiple_of(group_width))
        };
        if !is_numbered {
            continue;
        }
        let begins_workgroup = lane == 0 && column > 0;
        let is_running = subject.rival.is_none() && workgroup == scene.now.group.index;
        numbers.push(LaneNumber {
            x: grid.x(column) + shift,
            text: if begins_workgroup { format!("w{workgroup}") } else { lane.to_string() },
            lane,
            is_active: is_running && scene.detail.is_some_and(|detail| detail.is_active(lane)),
        });
    }
    numbers
}
