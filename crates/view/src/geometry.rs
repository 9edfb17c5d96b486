//! The shapes that layouts are made of. Lengths are in pixels, from the top left.

use std::fmt::{self, Display};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Point {
    pub x: f32,
    pub y: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Size {
    pub width: f32,
    pub height: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rect {
    pub corner: Point,
    pub size: Size,
}

pub(crate) struct Label {
    /// On the text's baseline.
    pub at: Point,
    pub text: String,
}

/// As a pair in an SVG path.
impl Display for Point {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:.1} {:.1}", self.x, self.y)
    }
}

impl Point {
    pub fn attributes(self) -> impl Display {
        fmt::from_fn(move |out| write!(out, r#"x="{:.1}" y="{:.1}""#, self.x, self.y))
    }
}

impl Size {
    /// For an `<svg>` whose units are pixels.
    pub fn svg_attributes(self) -> String {
        let Size { width, height } = self;
        format!(r#"width="{width}" height="{height}" viewBox="0 0 {width} {height}""#)
    }
}

impl Rect {
    pub fn attributes(self) -> String {
        let Size { width, height } = self.size;
        format!(r#"{} width="{width:.1}" height="{height:.1}""#, self.corner.attributes())
    }
}

/// Divides `0..length` evenly into at most `most` stretches, none of them empty.
pub(crate) fn stretches(length: usize, most: usize) -> impl Iterator<Item = Range<usize>> {
    let count = length.min(most);
    (0..count).map(move |index| index * length / count..(index + 1) * length / count)
}

#[cfg(test)]
mod tests {
    use super::stretches;

    #[test]
    fn stretches_cover_everything_once() {
        assert_eq!(stretches(10, 3).collect::<Vec<_>>(), [0..3, 3..6, 6..10]);
        assert_eq!(stretches(2, 3).collect::<Vec<_>>(), [0..1, 1..2]);
        assert_eq!(stretches(0, 3).count(), 0);
    }
}
