//! Cuts a memory into cells, and chooses the page of them to show.

use crate::scene::Scene;
use check::Access;
use ir::{Leaf, Memory, MemoryId, Space, Type};
use rustc_hash::FxHashMap;
use std::ops::Range;
use trace::Write;

const MOST_CELLS: u32 = 256;
const LONGEST_LINE: u32 = 64;
/// How many writes back a cell's writer is looked for.
const MOST_WRITES_SEARCHED: usize = 400_000;

pub(super) struct Page<'a> {
    pub id: MemoryId,
    pub memory: &'a Memory,
    pub shape: Shape,
    /// The indices of the cells shown.
    pub shown: Range<u32>,
    pub cell_count: u32,
    /// What each cell that is shown holds.
    pub contents: Vec<Content>,
    /// This step's accesses, also to cells that are not shown.
    pub touches: Vec<Touch>,
}

/// How a type is cut into cells.
#[derive(Debug, PartialEq)]
pub(super) struct Shape {
    pub cell_bytes: u32,
    /// The cells that belong together, if a line has room for them: one innermost row of a 2-D
    /// array, or one element of an array of structs.
    pub group: Option<u32>,
    /// Whether there are only scalars inside all its arrays.
    pub is_of_scalars: bool,
}

pub(super) struct Content {
    /// The scalar that covers the cell, which may cover its neighbours too.
    pub leaf: Leaf,
    pub bits: u64,
}

pub(super) struct Touch {
    pub cell: u32,
    pub lane: u32,
    pub writes: bool,
}

impl Shape {
    fn of(ty: &Type) -> Shape {
        const SAMPLED_FIELDS: usize = 64;
        let mut innermost = ty;
        let mut group_bytes = None;
        while let Type::Array { element, stride, .. } = innermost {
            if !matches!(**element, Type::Scalar(_)) {
                group_bytes = Some(*stride);
            }
            innermost = element;
        }
        let sizes = innermost.runs().into_iter().take(SAMPLED_FIELDS).map(|run| run.scalar.size());
        let cell_bytes = sizes.min().unwrap_or(innermost.scalar().size());
        let group = group_bytes.map(|bytes| bytes / cell_bytes);
        Shape {
            cell_bytes,
            group: group.filter(|cells| (2..=LONGEST_LINE).contains(cells)),
            is_of_scalars: matches!(innermost, Type::Scalar(_)),
        }
    }

    fn cells_at(&self, offset: u32, bytes: u32) -> Range<u32> {
        offset / self.cell_bytes..(offset + bytes) / self.cell_bytes
    }

    /// A page holds whole groups.
    fn page_size(&self) -> u32 {
        self.group.map_or(MOST_CELLS, |group| MOST_CELLS / group * group)
    }
}

impl<'a> Page<'a> {
    pub fn new(scene: &Scene<'a>, id: MemoryId) -> Page<'a> {
        let memory = scene.now.program.memory(id);
        let shape = Shape::of(&memory.ty);
        let cell_count = memory.size / shape.cell_bytes;
        let touches = touches(scene, id, &shape);

        let wanted = wanted_cell(scene, memory, &touches).min(cell_count.saturating_sub(1));
        let first = wanted - wanted % shape.page_size();
        let shown = first..cell_count.min(first + shape.page_size());

        let mut contents = vec![];
        for cell in shown.clone() {
            let leaf = memory.ty.leaf((cell * shape.cell_bytes).into(), 1);
            let bits = leaf.scalar.and_then(|scalar| scene.read(id, leaf.offset as usize, scalar));
            contents.push(Content { leaf, bits: bits.unwrap_or(0) });
        }
        Page { id, memory, shape, shown, cell_count, contents, touches }
    }

    pub fn is_touched(&self, cell: u32, writes: bool) -> bool {
        self.touches.iter().any(|touch| touch.cell == cell && touch.writes == writes)
    }

    /// The last write to each cell shown, up to the current step.
    pub fn writers(&self, scene: &Scene) -> FxHashMap<u32, Write> {
        let trace = &scene.session.trace;
        let step = scene.viewing.step;
        // Other workgroups write to memories of their own.
        let is_to_this_copy = |write: &Write| match trace.step(write.step).zip(trace.step(step)) {
            Some((writer, current)) => writer.shares_workgroup(current),
            None => false,
        };

        let so_far = &trace.writes[..trace.writes.partition_point(|write| write.step <= step)];
        let mut writers = FxHashMap::default();
        for write in so_far.iter().rev().take(MOST_WRITES_SEARCHED) {
            let is_buffer = self.memory.space == Space::Buffer;
            if write.memory != self.id || !(is_buffer || is_to_this_copy(write)) {
                continue;
            }
            for cell in self.shape.cells_at(write.offset, write.bytes.into()) {
                if self.shown.contains(&cell) {
                    writers.entry(cell).or_insert(*write);
                }
            }
        }
        writers
    }
}

fn touches(scene: &Scene, id: MemoryId, shape: &Shape) -> Vec<Touch> {
    let mut touches = vec![];
    for accessed in scene.accesses(id) {
        let writes = matches!(accessed.access, Access::Write | Access::Atomic);
        for access in accessed.lanes.iter().filter(|access| access.is_in_bounds) {
            for cell in shape.cells_at(access.offset, accessed.bytes) {
                touches.push(Touch { cell, lane: access.lane, writes });
            }
        }
    }
    touches
}

/// The cell that the learner has turned to, or else the one that the step is at.
fn wanted_cell(scene: &Scene, memory: &Memory, touches: &[Touch]) -> u32 {
    if let Some((_, cell)) = scene.viewing.pages.iter().find(|(name, _)| *name == memory.name) {
        return *cell;
    }
    let in_chosen_lane = touches.iter().find(|touch| touch.lane == scene.lane);
    in_chosen_lane.or(touches.first()).map_or(0, |touch| touch.cell)
}

/// A [`Leaf`] gives its path only as text, such as `[3].pos.x`. These take that apart.
impl Content {
    /// `[3]`, or nothing if the memory is no array.
    pub fn outer_index(&self) -> &str {
        let path = &self.leaf.path;
        match path.find(']') {
            Some(end) if path.starts_with('[') => &path[..=end],
            _ => "",
        }
    }

    pub fn is_in_field(&self) -> bool {
        self.leaf.path.contains('.')
    }

    /// `pos.x`: what follows the last index.
    pub fn field_name(&self) -> &str {
        self.leaf.path.rsplit(']').next().unwrap_or_default().trim_start_matches('.')
    }
}

#[cfg(test)]
mod tests {
    use super::Shape;
    use ir::{Scalar, Type};

    fn check(element: Type, stride: u32, group: Option<u32>, page_size: u32) {
        let shape = Shape::of(&Type::array(element, 1000, stride));
        assert_eq!(shape.group, group);
        assert_eq!(shape.page_size(), page_size);
    }

    #[test]
    fn rows_and_vectors_stay_together() {
        let float = Type::Scalar(Scalar::F32);
        check(float.clone(), 4, None, 256);
        check(Type::Vector(Scalar::F32, 3), 16, Some(4), 256);
        check(Type::array(float.clone(), 33, 4), 132, Some(33), 231);
        check(Type::array(float, 65, 4), 260, None, 256);
    }
}
