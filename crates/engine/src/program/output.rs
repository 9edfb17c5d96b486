//! What a program leaves behind: its text, and the list of what it asked of the GPU.

use base::source::Span;
use experiment::report::Stream;
use std::rc::Rc;

#[derive(Default)]
pub struct Output {
    /// Neighbours are of different streams. They are bytes, since a character may come in parts.
    pieces: Vec<(Stream, Vec<u8>)>,
    len: usize,
}

impl Output {
    pub(super) fn write(&mut self, stream: Stream, bytes: &[u8]) {
        self.len += bytes.len();
        match self.pieces.last_mut() {
            Some((last, piece)) if *last == stream => piece.extend_from_slice(bytes),
            _ if bytes.is_empty() => {}
            _ => self.pieces.push((stream, bytes.to_vec())),
        }
    }

    /// In bytes.
    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Both streams, in the order in which they were written.
    pub fn pieces(&self) -> impl Iterator<Item = (Stream, String)> {
        self.pieces.iter().map(|(stream, bytes)| (*stream, String::from_utf8_lossy(bytes).into()))
    }

    pub fn text_of(&self, wanted: Stream) -> String {
        self.pieces().filter(|(stream, _)| *stream == wanted).map(|(_, text)| text).collect()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub span: Span,
    pub kind: CallKind,
}

impl Call {
    /// The launch, if it is one and did not fail.
    pub fn made_launch(&self) -> Option<&LaunchCall> {
        match &self.kind {
            CallKind::Launch(launch) if launch.number.is_some() => Some(launch),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum CallKind {
    Copy { direction: Direction, bytes: u32 },
    Fill { bytes: u32 },
    Launch(LaunchCall),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    WithinHost,
    ToDevice,
    ToHost,
    WithinDevice,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LaunchCall {
    /// Counted from 0 among those that were made. `None` for one that failed.
    pub number: Option<u32>,
    pub name: Rc<str>,
    pub grid: [u32; 3],
    pub workgroup_size: [u32; 3],
    pub checked_workgroups: u32,
}

impl LaunchCall {
    /// How many it has, if it was made.
    pub fn workgroups(&self) -> u32 {
        self.grid.iter().product()
    }
}
