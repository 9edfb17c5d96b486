//! Memory: buffers and workgroup arrays, with arrows for this step's reads and writes.
//!
//! Each memory is cut into cells the size of its smallest scalar, and one `page` of those is shown.
//! `layout` puts the page on a grid, `arrows` joins its cells to lanes, and `render` writes it all.

mod arrows;
mod layout;
mod page;
mod render;
mod table;

use crate::scene::Scene;
use ir::{Contents, Space};
use layout::Array;
use protocol::{Pane, Picture};

/// What the page puts on either side of the arrays, together.
const PADDING: f32 = 32.0;

pub(crate) fn draw(scene: &Scene, pane: &Pane) -> Picture {
    if scene.viewing.as_table {
        return table::lay_out(scene).render();
    }
    render::render(&lay_out(scene, pane))
}

/// The running kernel's workgroup memories, and then every buffer.
fn lay_out(scene: &Scene, pane: &Pane) -> Vec<Array> {
    let program = scene.now.program;
    let [pane_width, _] = pane.size;
    let used = scene.now.kernel.memories();
    let shared = program.memories_in(Space::Workgroup).filter(|(id, _)| used.contains(id));
    shared
        .chain(program.memories_in(Space::Buffer))
        .filter(|(_, memory)| memory.size > 0 && memory.contents != Contents::Launch)
        .map(|(id, _)| Array::new(scene, id, pane_width - PADDING))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::lay_out;
    use super::layout::{Array, Face};
    use crate::testing::{at_step, look, pane, run, run_with};
    use engine::Session;
    use expect_test::{Expect, expect};
    use protocol::Viewing;
    use protocol::markup::put;

    fn first_array(session: &Session, viewing: &Viewing) -> Array {
        look(session, viewing, |scene| lay_out(scene, &pane(400.0, 400.0)).remove(0))
    }

    /// Each cell's face, with `r` if it is read, `w` if written, and the lane that wrote it last.
    fn check(array: &Array, expect: Expect) {
        let mut out = String::new();
        for cell in &array.cells {
            if let Some(index) = &cell.index {
                put!(out, "\n{}", index.text);
            }
            let Some(value) = &cell.value else {
                put!(out, " padding");
                continue;
            };
            put!(out, " ");
            if let Some(name) = &value.field_name {
                put!(out, "{}=", name.text);
            }
            match &value.face {
                Face::Number { label, .. } => put!(out, "{}", label.text),
                Face::Heat(heat) => put!(out, "{heat:.2}"),
                Face::Continued => put!(out, "~"),
            }
            put!(out, "{}", if value.is_read { "r" } else { "" });
            put!(out, "{}", if value.is_written { "w" } else { "" });
            if let Some(write) = value.writer {
                put!(out, "/L{}", write.lane);
            }
        }
        expect.assert_eq(out.trim_start());
    }

    #[test]
    fn cells_show_this_step_and_their_last_writer() {
        let session = run("tile[7 - i] = i; workgroupBarrier(); if i < 2 { tile[i] = tile[4]; }");
        let array = first_array(&session, &at_step(4));
        check(&array, expect!["[0] 3w/L0 3w/L1 5/L5 4/L4 3r/L3 2/L2 1/L1 0/L0"]);
        assert_eq!(array.arrows.iter().map(|lane| lane.arrows.len()).collect::<Vec<_>>(), [2, 2]);
    }

    #[test]
    fn structs_have_field_names_and_padding() {
        let declarations = "struct S { a: f16, b: u32 } var<workgroup> pairs: array<S, 3>;";
        let session = run_with(declarations, "if i == 1 { pairs[i].b = 9; }");
        check(
            &first_array(&session, &at_step(2)),
            expect![[r#"
            [0] a=0.0 padding b=0 b=~ a=0.0 padding b=9w/L1 b=~w/L1
            [2] 0.0 padding 0 ~"#]],
        );
    }

    #[test]
    fn heat_runs_from_the_least_value_to_the_greatest() {
        let viewing = Viewing { heat: true, ..at_step(1) };
        check(
            &first_array(&run("tile[i] = 10 + i % 5;"), &viewing),
            expect!["[0] 0.00w/L0 0.25w/L1 0.50w/L2 0.75w/L3 1.00w/L4 0.00w/L5 0.25w/L6 0.50w/L7"],
        );
    }

    #[test]
    fn the_page_follows_the_access() {
        let session = run_with("var<workgroup> big: array<u32, 600>;", "big[300 + i * 60] = 1;");
        let heading = first_array(&session, &at_step(1)).heading;
        assert_eq!(heading.earlier, Some(255));
        assert_eq!(heading.later, Some(512));
        assert_eq!(heading.out_of_bounds, [[5, 6, 7]]);
    }
}
