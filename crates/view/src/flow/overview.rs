//! Where the picture is much wider than the pane: a small map of it, with the visible part framed.

use super::grid::Grid;
use crate::geometry::{Point, Rect, Size};
use trace::flow::Flow;

pub(super) const MAP: Size = Size { width: 128.0, height: 64.0 };
/// A click says only which element it hit, so the map is cut into so many tiles each way.
const TILES: u32 = 8;
const MOST_ROWS: usize = 24;

/// All but `corner` is measured from `corner`.
pub(super) struct Overview {
    pub corner: Point,
    /// The pixels that have values in them.
    pub pixels: Vec<Pixel>,
    pub window: Rect,
    pub tiles: Vec<Tile>,
}

#[derive(PartialEq)]
pub(super) struct Pixel {
    pub x: u32,
    pub y: u32,
}

pub(super) struct Tile {
    pub rect: Rect,
    /// The scroll position that puts it in the middle of the pane.
    pub scroll: Point,
}

impl Overview {
    pub fn new(flow: &Flow, grid: &Grid) -> Option<Overview> {
        let Grid { full, pane, scroll, .. } = *grid;
        if full.width < pane.width * 1.3 || pane.width < 420.0 {
            return None;
        }
        let x_scale = MAP.width / full.width;
        let y_scale = MAP.height / full.height.max(pane.height);

        let mut pixels = vec![];
        for row in flow.rows.iter().step_by(flow.rows.len().div_ceil(MOST_ROWS)) {
            let mut in_row = vec![];
            for &id in &row.nodes {
                let centre = grid.centre(flow, id);
                in_row.push(Pixel {
                    x: ((centre.x + scroll.x) * x_scale) as u32,
                    y: ((centre.y + scroll.y) * y_scale) as u32,
                });
            }
            in_row.dedup();
            pixels.append(&mut in_row);
        }
        Some(Overview {
            corner: Point { x: pane.width - MAP.width - 10.0, y: pane.height - MAP.height - 10.0 },
            pixels,
            window: Rect {
                corner: Point { x: scroll.x * x_scale, y: scroll.y * y_scale },
                size: Size { width: pane.width * x_scale, height: pane.height * y_scale },
            },
            tiles: tiles(grid),
        })
    }
}

fn tiles(grid: &Grid) -> Vec<Tile> {
    let share = 1.0 / TILES as f32;
    let mut tiles = vec![];
    for row in 0..TILES {
        for column in 0..TILES {
            let across = column as f32 * share;
            let down = row as f32 * share;
            tiles.push(Tile {
                rect: Rect {
                    corner: Point { x: across * MAP.width, y: down * MAP.height },
                    size: Size { width: share * MAP.width, height: share * MAP.height },
                },
                scroll: Point {
                    x: (across + share / 2.0) * grid.full.width - grid.pane.width / 2.0,
                    y: (down + share / 2.0) * grid.full.height - grid.pane.height / 2.0,
                },
            });
        }
    }
    tiles
}
