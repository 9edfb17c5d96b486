//! Memory as a table.

use crate::scene::Scene;
use crate::table::{Entry, MOST_ROWS, Table};
use ir::{Contents, MemoryId, Space};

/// So many bytes of each memory are listed.
const WINDOW_BYTES: u32 = 256;
const MOST_ACCESSES_PER_ROW: usize = 4;

pub(super) fn lay_out(scene: &Scene) -> Table<3> {
    let program = scene.now.program;
    let memories = program.memories_in(Space::Workgroup).chain(program.memories_in(Space::Buffer));
    let memories = memories.filter(|(_, memory)| memory.contents != Contents::Launch);
    let rows = memories.flat_map(|(id, memory)| {
        let start = window_start(scene, id);
        let end = memory.size.min(start + WINDOW_BYTES);
        (start..end).filter_map(move |offset| row(scene, id, offset))
    });
    Table {
        caption: "Memory near this step's accesses",
        headings: ["Element", "Value", "This step"],
        rows: rows.take(MOST_ROWS).collect(),
    }
}

/// The window holds the lowest byte that the step touches.
fn window_start(scene: &Scene, id: MemoryId) -> u32 {
    let size = scene.now.program.memory(id).size;
    let accesses = scene.accesses(id).flat_map(|accessed| &accessed.lanes);
    let offsets = accesses.map(|access| access.offset).filter(|&offset| offset < size);
    let lowest = offsets.min().unwrap_or(0);
    lowest - lowest % WINDOW_BYTES
}

/// `None` unless a scalar starts at `offset`, in a memory that the running kernel has.
fn row(scene: &Scene, id: MemoryId, offset: u32) -> Option<[Entry; 3]> {
    let memory = scene.now.program.memory(id);
    let leaf = memory.ty.leaf(offset.into(), 1);
    if leaf.offset != i64::from(offset) {
        return None;
    }
    let scalar = leaf.scalar?;
    let bits = scene.read(id, offset as usize, scalar)?;

    let mut doings = vec![];
    for accessed in scene.accesses(id) {
        for access in &accessed.lanes {
            let bytes = access.offset..access.offset.saturating_add(accessed.bytes);
            if bytes.contains(&offset) && doings.len() < MOST_ACCESSES_PER_ROW {
                doings.push(format!("lane {} {} it", access.lane, accessed.access.verb()));
            }
        }
    }
    Some([
        Entry::Text(memory.element(offset, 1)),
        Entry::Text(scene.show(scalar, bits)),
        Entry::Text(doings.join(", ")),
    ])
}

#[cfg(test)]
mod tests {
    use super::lay_out;
    use crate::testing::{at_step, look, run};
    use expect_test::expect;

    #[test]
    fn each_element_says_who_touches_it() {
        let mut table = look(&run("if i < 2 { out[i] = input[1]; }"), &at_step(2), lay_out);
        assert_eq!(table.rows.len(), 16);
        table.rows.truncate(3);
        expect![[r#"
            out[0] | 2 | lane 0 writes it
            out[1] | 2 | lane 1 writes it
            out[2] | 0 |
        "#]]
        .assert_eq(&table.outline());
    }
}
