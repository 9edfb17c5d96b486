//! Who has touched each cell of a memory.
//!
//! A cell keeps two accessors of each kind: the latest, and one other, chosen so that a later
//! access that races with any earlier one races with one of the two. The other is from another
//! workgroup if there has been one, and failing that from another lane. No access can then be by
//! both.
//!
//! Cells come in pages, made at first use, so that a buffer costs only for what is done to it.

use super::order::Time;
use crate::Access;

const PAGE_CELLS: usize = 256;

#[derive(Clone, Copy, Default)]
pub(super) struct Accessor {
    /// 0 for nobody.
    pub time: Time,
    pub workgroup: u32,
    pub lane: u16,
    /// Indexes the detector's `places`.
    pub place: u16,
}

#[derive(Clone, Copy, Default)]
struct Cell {
    latest: Accessor,
    other: Accessor,
}

/// The accesses of one kind.
#[derive(Default)]
struct Layer {
    /// That of the latest, anywhere in the memory.
    latest_time: Time,
    pages: Vec<Option<Box<[Cell; PAGE_CELLS]>>>,
}

#[derive(Default)]
pub(super) struct Shadow {
    page_count: usize,
    reads: Layer,
    writes: Layer,
    atomics: Layer,
}

impl Shadow {
    pub fn new(cells: u32) -> Shadow {
        Shadow { page_count: cells as usize / PAGE_CELLS + 1, ..Shadow::default() }
    }

    #[inline(always)]
    fn layer(&self, access: Access) -> &Layer {
        match access {
            Access::Read => &self.reads,
            Access::Write => &self.writes,
            Access::Atomic | Access::AtomicRead => &self.atomics,
        }
    }

    #[inline(always)]
    fn layer_mut(&mut self, access: Access) -> &mut Layer {
        match access {
            Access::Read => &mut self.reads,
            Access::Write => &mut self.writes,
            Access::Atomic | Access::AtomicRead => &mut self.atomics,
        }
    }

    pub fn latest_time(&self, access: Access) -> Time {
        self.layer(access).latest_time
    }

    /// Comes before the cells of an access are remembered.
    pub fn note_time(&mut self, access: Access, time: Time) {
        let page_count = self.page_count;
        let layer = self.layer_mut(access);
        layer.latest_time = time;
        layer.pages.resize(page_count, None);
    }

    #[inline(always)]
    pub fn accessors(&self, access: Access, cell: u32) -> [Accessor; 2] {
        let cell = cell as usize;
        match &self.layer(access).pages[cell / PAGE_CELLS] {
            Some(page) => [page[cell % PAGE_CELLS].latest, page[cell % PAGE_CELLS].other],
            None => [Accessor::default(); 2],
        }
    }

    /// Accessors from before `oldest` no longer count.
    #[inline(always)]
    pub fn remember(&mut self, access: Access, cell: u32, own: Accessor, oldest: Time) {
        let page = &mut self.layer_mut(access).pages[cell as usize / PAGE_CELLS];
        let page = page.get_or_insert_with(|| Box::new([Cell::default(); PAGE_CELLS]));
        let Cell { latest, other } = &mut page[cell as usize % PAGE_CELLS];
        let has_foreigner = other.time >= oldest && other.workgroup != own.workgroup;
        let was_own = latest.workgroup == own.workgroup && latest.lane == own.lane;
        if !has_foreigner && !was_own {
            *other = *latest;
        }
        *latest = own;
    }
}
