//! The size of rows and columns, and where each falls in the pane.

use super::Subject;
use crate::geometry::{Point, Size};
use protocol::Pane;
use std::ops::Range;
use trace::flow::{Flow, NodeId};

/// The height of the lane numbers along the top.
pub(super) const HEADER_HEIGHT: f32 = 38.0;
/// The width of a character in a value or a row's label.
pub(super) const CHARACTER_WIDTH: f32 = 7.6;
const RIGHT_PADDING: f32 = 12.0;
const WIDE_MARGIN: f32 = 116.0;
const NARROW_MARGIN: f32 = 72.0;
/// Below this column width, values are dots.
const NARROWEST_BOX: f32 = 22.0;
/// With more columns than this nobody would scroll to read them all, so the shape is shown instead.
const MOST_READABLE_COLUMNS: f32 = 96.0;

pub(super) struct Grid {
    /// The width of the row labels.
    pub margin: f32,
    pub column_width: f32,
    pub row_height: f32,
    pub value_box: Size,
    /// The whole picture.
    pub full: Size,
    pub pane: Size,
    pub scroll: Point,
}

/// What has to fit.
struct Content {
    columns: u32,
    rows: usize,
    /// In the longest value.
    characters: usize,
}

impl Content {
    /// Judges the length of values by a sample.
    fn of(subject: &Subject) -> Content {
        const SAMPLED_ROWS: usize = 32;
        const SAMPLED_PER_ROW: usize = 64;
        let flow = subject.flow;

        let mut columns = flow.rows[0].lanes;
        for &last in flow.rows.iter().filter_map(|row| row.nodes.last()) {
            columns = columns.max(flow.column(last) + 1);
        }
        let mut characters = 1;
        for row in flow.rows.iter().step_by(flow.rows.len().div_ceil(SAMPLED_ROWS)) {
            for &id in row.nodes.iter().take(SAMPLED_PER_ROW) {
                let node = flow.node(id);
                characters = characters.max(subject.scene.room_wanted(node.scalar, node.bits));
            }
        }
        Content { columns, rows: flow.rows.len(), characters }
    }
}

impl Grid {
    pub fn for_subject(subject: &Subject, pane: &Pane) -> Grid {
        let mut grid = Grid::new(&Content::of(subject), pane, subject.scene.viewing.zoom);
        if pane.follows
            && let Some(id) = subject.followed
        {
            grid.reveal(grid.centre(subject.flow, id));
        }
        grid
    }

    /// `zoom` multiplies the usual column width; 0 fits every column in the pane.
    fn new(content: &Content, pane: &Pane, zoom: Option<f32>) -> Grid {
        let [width, height] = pane.size;
        let size = Size { width: width.max(120.0), height: height.max(120.0) };
        let margin = if width < 520.0 { NARROW_MARGIN } else { WIDE_MARGIN };
        let columns = content.columns as f32;
        let rows = content.rows as f32;

        let fitting_width = (size.width - margin - RIGHT_PADDING) / columns;
        let legible_width = content.characters as f32 * CHARACTER_WIDTH + 5.0;
        let usual_width = if columns > MOST_READABLE_COLUMNS {
            fitting_width.max(1.0)
        } else {
            fitting_width.clamp(legible_width.max(NARROWEST_BOX), legible_width.max(84.0))
        };
        let zoomed_width = match zoom {
            None => usual_width,
            Some(zoom) if zoom > 0.0 => usual_width * zoom,
            Some(_) => fitting_width,
        };
        let column_width = zoomed_width.clamp(fitting_width.min(2.0), 160.0);

        let has_dots = column_width < NARROWEST_BOX;
        let least_height = if has_dots { 36.0 } else { 48.0 };
        let row_height = ((size.height - HEADER_HEIGHT - 4.0) / rows).clamp(least_height, 104.0);
        let value_box = if has_dots {
            let side = (column_width * 0.7).clamp(1.5, 9.0);
            Size { width: side, height: side }
        } else {
            Size {
                width: (column_width * 0.88).min(legible_width.max(40.0) + 12.0),
                height: (column_width * 0.8).clamp(24.0, 34.0),
            }
        };

        let full = Size {
            width: margin + column_width * columns + RIGHT_PADDING,
            height: HEADER_HEIGHT + row_height * rows,
        };
        let mut grid = Grid {
            margin,
            column_width,
            row_height,
            value_box,
            full,
            pane: size,
            scroll: Point { x: 0.0, y: 0.0 },
        };
        let [x, y] = pane.scroll;
        grid.scroll = grid.nearest_scroll(Point { x, y });
        grid
    }

    /// Whether columns are too narrow for values to be written.
    pub fn has_dots(&self) -> bool {
        self.column_width < NARROWEST_BOX
    }

    pub fn has_narrow_margin(&self) -> bool {
        self.margin < WIDE_MARGIN
    }

    /// The middle of a column.
    pub fn x(&self, column: u32) -> f32 {
        self.margin + (column as f32 + 0.5) * self.column_width - self.scroll.x
    }

    /// The middle of a row's values, which leaves more room below them for barriers.
    pub fn y(&self, row: u32) -> f32 {
        HEADER_HEIGHT + (row as f32 + 0.42) * self.row_height - self.scroll.y
    }

    pub fn centre(&self, flow: &Flow, id: NodeId) -> Point {
        Point { x: self.x(flow.column(id)), y: self.y(flow.row(id)) }
    }

    pub fn visible_columns(&self) -> Range<u32> {
        let right_edge = (self.scroll.x + self.pane.width).min(self.full.width - RIGHT_PADDING);
        let first = (self.scroll.x / self.column_width) as u32;
        let end = ((right_edge - self.margin) / self.column_width).round() as u32;
        first..end
    }

    pub fn visible_rows(&self, row_count: usize) -> Range<usize> {
        let first = (self.scroll.y / self.row_height) as usize;
        let last = ((self.scroll.y + self.pane.height) / self.row_height) as usize;
        first.min(row_count)..(last + 1).min(row_count)
    }

    /// The nearest scroll position that stays inside the picture.
    fn nearest_scroll(&self, wanted: Point) -> Point {
        Point {
            x: wanted.x.min(self.full.width - self.pane.width).max(0.0),
            y: wanted.y.min(self.full.height - self.pane.height).max(0.0),
        }
    }

    /// Scrolls along each axis on which `point` is out of sight. The point comes to lie near the
    /// left, and a little over half way down, so that what it came from is in sight above it.
    fn reveal(&mut self, point: Point) {
        const EDGE: f32 = 20.0;
        let left = self.margin;
        let top = HEADER_HEIGHT + 12.0;
        let wanted = self.nearest_scroll(Point {
            x: self.scroll.x + point.x - left - (self.pane.width - left) * 0.1,
            y: self.scroll.y + point.y - top - (self.pane.height - top) * 0.55,
        });
        if !(left..self.pane.width - EDGE).contains(&point.x) {
            self.scroll.x = wanted.x.round();
        }
        if !(top..self.pane.height - EDGE).contains(&point.y) {
            self.scroll.y = wanted.y.round();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Content, Grid};
    use crate::geometry::Point;
    use crate::testing::pane;
    use expect_test::{Expect, expect};

    fn grid(columns: u32, zoom: Option<f32>) -> Grid {
        Grid::new(&Content { columns, rows: 40, characters: 3 }, &pane(768.0, 400.0), zoom)
    }

    fn check(grid: &Grid, expect: Expect) {
        expect.assert_eq(&format!(
            "{} {:.1} wide, columns {:?}, rows {:?}",
            if grid.has_dots() { "dots" } else { "boxes" },
            grid.column_width,
            grid.visible_columns(),
            grid.visible_rows(40),
        ));
    }

    #[test]
    fn columns_fit_then_scroll_then_shrink_to_dots() {
        check(&grid(8, None), expect!["boxes 80.0 wide, columns 0..8, rows 0..9"]);
        check(&grid(64, None), expect!["boxes 27.8 wide, columns 0..23, rows 0..9"]);
        check(&grid(256, None), expect!["dots 2.5 wide, columns 0..256, rows 0..12"]);
    }

    #[test]
    fn zoom_scales_the_usual_width_or_fits() {
        check(&grid(64, Some(2.0)), expect!["boxes 55.6 wide, columns 0..12, rows 0..9"]);
        check(&grid(64, Some(0.0)), expect!["dots 10.0 wide, columns 0..64, rows 0..12"]);
    }

    #[test]
    fn only_the_axis_that_needs_it_scrolls() {
        let mut grid = grid(64, None);
        grid.reveal(Point { x: grid.x(5), y: grid.y(20) });
        check(&grid, expect!["boxes 27.8 wide, columns 0..23, rows 16..25"]);
        grid.reveal(Point { x: grid.x(63), y: grid.y(20) });
        check(&grid, expect!["boxes 27.8 wide, columns 40..64, rows 16..25"]);
    }
}
