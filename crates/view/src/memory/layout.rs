//! One memory: its heading, and a page of its cells on a grid.

use super::arrows::{self, LaneArrows};
use super::page::{Content, Page};
use crate::geometry::{Label, Point, Rect, Size};
use crate::scene::Scene;
use ir::{MemoryId, Scalar, Space};
use protocol::markup::clipped;
use rustc_hash::FxHashMap;
use trace::Write;

/// The width of the indices at the left, unless they are long.
const LEAST_MARGIN: f32 = 44.0;
const INDEX_CHARACTER_WIDTH: f32 = 7.0;
/// Between cells, and after the last.
pub(super) const GAP: f32 = 2.0;
const CELL_HEIGHT: f32 = 26.0;
/// Below each cell, for the lane that wrote it.
const WRITER_HEIGHT: f32 = 13.0;
/// Above the cells, for the lanes and their arrows.
const ARROWS_HEIGHT: f32 = 46.0;
const FIELD_NAMES_HEIGHT: f32 = 12.0;
/// Even a single cell has many lanes above it.
const LEAST_WIDTH: f32 = 340.0;

pub(super) struct Array {
    pub heading: Heading,
    pub size: Size,
    /// Where the indices at the left end.
    pub index_x: f32,
    pub cells: Vec<Cell>,
    pub arrows: Vec<LaneArrows>,
}

pub(super) struct Heading {
    pub name: String,
    pub ty: String,
    pub kind: &'static str,
    pub bytes: u32,
    /// A cell of the page before, and one of the page after.
    pub earlier: Option<u32>,
    pub later: Option<u32>,
    /// For each access that went out of bounds, the lanes in which it did.
    pub out_of_bounds: Vec<Vec<u32>>,
}

pub(super) struct Cell {
    pub rect: Rect,
    /// In the margin, for the first cell of a line.
    pub index: Option<Label>,
    /// `None` for padding.
    pub value: Option<Value>,
}

pub(super) struct Value {
    /// Such as `particles[3].pos.x`.
    pub name: String,
    pub shown: String,
    pub is_read: bool,
    pub is_written: bool,
    /// Whether the open finding is about it.
    pub is_faulty: bool,
    pub writer: Option<Write>,
    pub face: Face,
    /// Above the cells of the first line.
    pub field_name: Option<Label>,
}

pub(super) enum Face {
    Number {
        label: Label,
        writer_at: Point,
    },
    /// Where the value lies between the least and the greatest on the page, from 0 to 1.
    Heat(f64),
    /// A later cell of a scalar that covers several.
    Continued,
}

/// Where the cells of a page go.
pub(super) struct Grid {
    first_cell: u32,
    columns: u32,
    pub margin: f32,
    pub column_width: f32,
    line_height: f32,
    cell_height: f32,
    top: f32,
    has_field_names: bool,
    pub size: Size,
}

impl Array {
    /// `room` is the width that it should fit.
    pub fn new(scene: &Scene, id: MemoryId, room: f32) -> Array {
        let page = Page::new(scene, id);
        let grid = Grid::new(scene, &page, room);
        let maker = CellMaker {
            scene,
            page: &page,
            grid: &grid,
            writers: page.writers(scene),
            heat_scale: scene.viewing.heat.then(|| HeatScale::of(&page.contents)),
        };
        let contents = page.shown.clone().zip(&page.contents);
        Array {
            heading: Heading::new(scene, &page),
            size: grid.size,
            index_x: grid.index_x(),
            cells: contents.map(|(cell, content)| maker.cell(cell, content)).collect(),
            arrows: arrows::lay_out(&page, &grid, scene.lane),
        }
    }
}

impl Heading {
    fn new(scene: &Scene, page: &Page) -> Heading {
        let memory = page.memory;
        let kind = if memory.space == Space::Workgroup {
            "workgroup memory"
        } else if memory.writable {
            "buffer"
        } else {
            "read-only buffer"
        };
        let mut out_of_bounds = vec![];
        for accessed in scene.accesses(page.id) {
            let outside = accessed.lanes.iter().filter(|access| !access.is_in_bounds);
            let lanes: Vec<u32> = outside.map(|access| access.lane).collect();
            if !lanes.is_empty() {
                out_of_bounds.push(lanes);
            }
        }
        Heading {
            name: memory.name.clone(),
            ty: memory.ty.to_string(),
            kind,
            bytes: memory.size,
            earlier: page.shown.start.checked_sub(1),
            later: (page.shown.end < page.cell_count).then_some(page.shown.end),
            out_of_bounds,
        }
    }
}

impl Grid {
    fn new(scene: &Scene, page: &Page, room: f32) -> Grid {
        let is_heat = scene.viewing.heat;
        let legible_width = if is_heat { 14.0 } else { legible_width(scene, page) };
        let longest_index = page.contents.last().map_or(0, |last| last.outer_index().len());
        let margin = LEAST_MARGIN.max(longest_index as f32 * INDEX_CHARACTER_WIDTH + 2.0 * GAP);
        let fitting = ((room - margin) / legible_width).max(1.0) as u32;
        // A 2-D array keeps its own rows. Otherwise a line takes a power of two of elements.
        let columns = match page.shape.group {
            Some(row) if page.shape.is_of_scalars => row,
            Some(element) => element << (fitting / element).max(1).ilog2(),
            None => 1 << fitting.ilog2(),
        };
        let column_width =
            ((room - margin) / columns as f32).clamp(legible_width, legible_width.max(56.0));

        let line_height =
            if is_heat { column_width.min(CELL_HEIGHT) } else { CELL_HEIGHT + WRITER_HEIGHT };
        let has_field_names = !is_heat && page.contents.iter().any(Content::is_in_field);
        let mut top = if page.touches.is_empty() { GAP } else { ARROWS_HEIGHT };
        if has_field_names {
            top += FIELD_NAMES_HEIGHT;
        }

        let cell_count = page.contents.len() as u32;
        let width = margin + GAP + column_width * columns.min(cell_count) as f32;
        Grid {
            first_cell: page.shown.start,
            columns,
            margin,
            column_width,
            line_height,
            cell_height: if is_heat { line_height - 1.0 } else { CELL_HEIGHT },
            top,
            has_field_names,
            size: Size {
                width: width.max(LEAST_WIDTH),
                height: top + line_height * cell_count.div_ceil(columns) as f32,
            },
        }
    }

    pub fn corner(&self, cell: u32) -> Point {
        Point {
            x: self.margin + self.column(cell) as f32 * self.column_width,
            y: self.top + self.line(cell) as f32 * self.line_height,
        }
    }

    fn index_x(&self) -> f32 {
        self.margin - 2.0 * GAP
    }

    fn column(&self, cell: u32) -> u32 {
        (cell - self.first_cell) % self.columns
    }

    fn line(&self, cell: u32) -> u32 {
        (cell - self.first_cell) / self.columns
    }
}

/// The width of a column that has room for each number on the page.
fn legible_width(scene: &Scene, page: &Page) -> f32 {
    let room_wanted =
        |content: &Content| Some(scene.room_wanted(content.leaf.scalar?, content.bits));
    let characters = page.contents.iter().filter_map(room_wanted).max().unwrap_or(1);
    (characters as f32 * 7.4 + 10.0).max(38.0)
}

/// The range of the finite values on a page.
struct HeatScale {
    least: f64,
    greatest: f64,
}

impl HeatScale {
    fn of(contents: &[Content]) -> HeatScale {
        let mut scale = HeatScale { least: f64::MAX, greatest: f64::MIN };
        for content in contents {
            let Some(scalar) = content.leaf.scalar else { continue };
            let value = scalar.to_f64(content.bits);
            if value.is_finite() {
                scale.least = scale.least.min(value);
                scale.greatest = scale.greatest.max(value);
            }
        }
        scale
    }

    fn heat(&self, value: f64) -> f64 {
        let range = (self.greatest - self.least).max(f64::MIN_POSITIVE);
        ((value - self.least) / range).clamp(0.0, 1.0)
    }
}

struct CellMaker<'a> {
    scene: &'a Scene<'a>,
    page: &'a Page<'a>,
    grid: &'a Grid,
    writers: FxHashMap<u32, Write>,
    /// `None` where numbers are shown.
    heat_scale: Option<HeatScale>,
}

impl CellMaker<'_> {
    fn cell(&self, cell: u32, content: &Content) -> Cell {
        let grid = self.grid;
        let corner = grid.corner(cell);
        let size = Size { width: grid.column_width - GAP, height: grid.cell_height };
        let index = (grid.column(cell) == 0).then(|| Label {
            at: Point { x: grid.index_x(), y: corner.y + size.height / 2.0 + 4.0 },
            text: content.outer_index().to_owned(),
        });
        let value = content.leaf.scalar.map(|scalar| self.value(cell, content, scalar));
        Cell { rect: Rect { corner, size }, index, value }
    }

    fn value(&self, cell: u32, content: &Content, scalar: Scalar) -> Value {
        let grid = self.grid;
        let corner = grid.corner(cell);
        let name = format!("{}{}", self.page.memory.name, content.leaf.path);
        let faulty_element = self.scene.viewing.element.as_ref();
        let field_name = (grid.has_field_names && grid.line(cell) == 0).then(|| Label {
            at: Point { x: corner.x + grid.column_width / 2.0, y: corner.y - 4.0 },
            text: clipped(content.field_name(), (grid.column_width / 6.0) as usize),
        });
        Value {
            is_faulty: faulty_element.is_some_and(|element| is_or_is_field_of(&name, element)),
            name,
            shown: self.scene.show(scalar, content.bits),
            is_read: self.page.is_touched(cell, false),
            is_written: self.page.is_touched(cell, true),
            writer: self.writers.get(&cell).copied(),
            face: self.face(cell, content, scalar),
            field_name,
        }
    }

    fn face(&self, cell: u32, content: &Content, scalar: Scalar) -> Face {
        if let Some(scale) = &self.heat_scale {
            return Face::Heat(scale.heat(scalar.to_f64(content.bits)));
        }
        if content.leaf.offset != i64::from(cell * self.page.shape.cell_bytes) {
            return Face::Continued;
        }
        let grid = self.grid;
        let corner = grid.corner(cell);
        let middle = corner.x + grid.column_width / 2.0;
        let room = ((grid.column_width - 4.0) / 7.2) as usize;
        Face::Number {
            label: Label {
                at: Point { x: middle - GAP / 2.0, y: corner.y + 17.5 },
                text: self.scene.show_fitted(scalar, content.bits, room),
            },
            writer_at: Point { x: middle, y: corner.y + grid.cell_height + 9.5 },
        }
    }
}

/// A finding knows its element only by name.
fn is_or_is_field_of(name: &str, element: &str) -> bool {
    name.strip_prefix(element).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
