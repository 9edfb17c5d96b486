//! The rows and columns of the table.

use crate::scene::Scene;
use ir::{Reg, Scalar};
use std::ops::Range;
use trace::{Cell, Detail, EnclosureKind, Noted, cells};

/// Wider workgroups are shown this many lanes at a time, or a whole subgroup.
const LANES_PER_PAGE: u32 = 32;
/// The lanes in a SIMD128 register.
pub(super) const REGISTER_WIDTH: u32 = 4;
/// The most components of one expression that get a row.
const MOST_COMPONENTS: usize = 4;

pub(super) struct Layout {
    /// The lanes of each page of the workgroup.
    pub pages: Vec<Range<u32>>,
    /// One for each lane of the page that is shown.
    pub columns: Vec<Column>,
    pub subgroup_word: &'static str,
    pub subgroups: Vec<Subgroup>,
    /// The numbers of the SIMD registers that the columns fall in, for a language that has them.
    pub registers: Option<Range<u32>>,
    pub masks: Vec<Mask>,
    pub variables: Vec<Row>,
    /// The statement's expressions.
    pub pieces: Vec<Row>,
}

pub(super) struct Column {
    pub lane: u32,
    pub is_active: bool,
    pub is_chosen: bool,
    pub starts_subgroup: bool,
}

pub(super) struct Subgroup {
    pub number: u32,
    pub column_count: u32,
}

pub(super) struct Mask {
    pub name: String,
    /// For each column.
    pub inside: Vec<bool>,
}

pub(super) struct Row {
    pub name: String,
    pub role: Role,
    pub scalar: Scalar,
    pub is_open: bool,
    pub values: Values,
    /// The value in the chosen lane.
    pub bits: u64,
    /// The register in which this step computed that value, if it did.
    pub source: Option<Reg>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Variable,
    /// A variable that the step assigns.
    Assigned,
    Piece,
}

pub(super) enum Values {
    /// One value for all the lanes that have any.
    Uniform { shown: String, every_lane_has_it: bool },
    /// One for each column.
    Varying(Vec<Value>),
}

pub(super) struct Value {
    pub shown: String,
    pub is_active: bool,
}

impl Layout {
    pub fn new(scene: &Scene, detail: &Detail) -> Layout {
        let subgroup_size = scene.now.program.subgroup_size;
        let page_size = LANES_PER_PAGE.max(subgroup_size);
        let pages = chunks(0..scene.now.kernel.lanes(), page_size);
        let lanes = pages[(scene.lane / page_size) as usize].clone();

        let column = |lane: u32| Column {
            lane,
            is_active: detail.is_active(lane),
            is_chosen: lane == scene.lane,
            starts_subgroup: lane.is_multiple_of(subgroup_size),
        };
        let subgroup = |lanes: Range<u32>| Subgroup {
            number: lanes.start / subgroup_size,
            column_count: lanes.end - lanes.start,
        };
        let registers = lanes.start / REGISTER_WIDTH..lanes.end.div_ceil(REGISTER_WIDTH);
        let page = Page { scene, detail, lanes: lanes.clone() };
        Layout {
            pages,
            columns: lanes.clone().map(column).collect(),
            subgroup_word: scene.subgroup_word(),
            subgroups: chunks(lanes, subgroup_size).into_iter().map(subgroup).collect(),
            registers: scene.now.kernel.lock_step.then_some(registers),
            masks: page.masks(),
            variables: cells(&scene.now, detail.site)
                .iter()
                .map(|cell| page.variable(cell))
                .collect(),
            pieces: page.pieces(),
        }
    }

    /// The row that is open as bits. An expression that is written twice has two, so the later.
    pub fn opened(&self) -> Option<&Row> {
        self.rows().rfind(|row| row.is_open)
    }

    /// The length of the longest value, which all columns make room for.
    pub fn widest(&self) -> usize {
        let mut widest = 2;
        for row in self.rows() {
            if let Values::Varying(values) = &row.values {
                widest = values.iter().map(|value| value.shown.len()).fold(widest, usize::max);
            }
        }
        widest
    }

    fn rows(&self) -> impl DoubleEndedIterator<Item = &Row> {
        self.variables.iter().chain(&self.pieces)
    }
}

/// The last may be short.
fn chunks(lanes: Range<u32>, size: u32) -> Vec<Range<u32>> {
    lanes.clone().step_by(size as usize).map(|first| first..lanes.end.min(first + size)).collect()
}

/// Makes the rows for the lanes that are shown.
struct Page<'a> {
    scene: &'a Scene<'a>,
    detail: &'a Detail,
    lanes: Range<u32>,
}

impl Page<'_> {
    fn masks(&self) -> Vec<Mask> {
        let source = self.scene.source();
        let mut masks = vec![];
        for enclosure in &self.detail.enclosures {
            let name = match enclosure.kind {
                EnclosureKind::Branch { condition, truth } => {
                    let keyword = if truth { "if" } else { "if not" };
                    format!("{keyword} {}", source.quote(condition))
                }
                EnclosureKind::Loop(span) => format!("loop on line {}", source.line(span)),
            };
            let inside = self.lanes.clone().map(|lane| enclosure.inside[lane as usize]).collect();
            masks.push(Mask { name, inside });
        }
        let inside = self.lanes.clone().map(|lane| self.detail.is_active(lane)).collect();
        masks.push(Mask { name: "runs now".to_owned(), inside });
        masks
    }

    /// Idle lanes keep a variable's value.
    fn variable(&self, cell: &Cell) -> Row {
        let values = if cell.lanes.len() > 1 && cell.is_uniform() {
            let shown = self.scene.show(cell.scalar, cell.lanes[0]);
            Values::Uniform { shown, every_lane_has_it: true }
        } else {
            let value = |lane: u32| Value {
                shown: self.show_in_column(cell.scalar, cell.lanes[lane as usize]),
                is_active: self.detail.is_active(lane),
            };
            Values::Varying(self.lanes.clone().map(value).collect())
        };

        let mut assignments = self.detail.assigned.iter();
        let assignment = assignments.rfind(|assignment| Some(assignment.variable) == cell.register);
        let name = cell.full_name();
        Row {
            is_open: self.is_open(&name),
            name,
            role: if assignment.is_some() { Role::Assigned } else { Role::Variable },
            scalar: cell.scalar,
            values,
            bits: cell.lanes[self.scene.lane as usize],
            source: assignment
                .filter(|_| self.detail.is_active(self.scene.lane))
                .map(|assignment| assignment.source),
        }
    }

    fn pieces(&self) -> Vec<Row> {
        let mut rows = vec![];
        for note in &self.detail.notes {
            let quote = self.scene.source().quote(note.span);
            let names_it = |cell: &Cell| cell.variable == quote || cell.full_name() == quote;
            if self.detail.before.iter().any(names_it) {
                continue;
            }
            if let [only] = note.registers[..] {
                rows.push(self.piece(quote, note, only));
                continue;
            }
            for (index, &register) in note.registers.iter().enumerate().take(MOST_COMPONENTS) {
                rows.push(self.piece(format!("{quote} [{index}]"), note, register));
            }
        }
        rows
    }

    /// An expression has a value only in the lanes that evaluated it.
    fn piece(&self, name: String, note: &Noted, register: Reg) -> Row {
        let scalar = self.scene.now.kernel.ty(register);
        let lanes = &self.detail.values[&register];
        let has_value = |lane: u32| note.active.binary_search(&lane).is_ok();

        let first = lanes[note.active[0] as usize];
        let is_uniform = note.active.iter().all(|&lane| lanes[lane as usize] == first);
        let values = if note.active.len() > 1 && is_uniform {
            Values::Uniform {
                shown: self.scene.show(scalar, first),
                every_lane_has_it: note.active.len() == lanes.len(),
            }
        } else {
            let value = |lane: u32| {
                if has_value(lane) {
                    let shown = self.show_in_column(scalar, lanes[lane as usize]);
                    Value { shown, is_active: true }
                } else {
                    Value { shown: "·".to_owned(), is_active: false }
                }
            };
            Values::Varying(self.lanes.clone().map(value).collect())
        };
        Row {
            is_open: self.is_open(&name),
            name,
            role: Role::Piece,
            scalar,
            values,
            bits: lanes[self.scene.lane as usize],
            source: has_value(self.scene.lane).then_some(register),
        }
    }

    fn is_open(&self, name: &str) -> bool {
        self.scene.viewing.value.as_deref() == Some(name)
    }

    /// Integers are never shortened.
    fn show_in_column(&self, scalar: Scalar, bits: u64) -> String {
        if scalar.is_integer() {
            return self.scene.show(scalar, bits);
        }
        let room = if scalar.is_float() { 7 } else { 1 };
        self.scene.show_fitted(scalar, bits, room)
    }
}

#[cfg(test)]
mod tests {
    use super::{Layout, Values, chunks};
    use crate::testing::{at_step, look, run};
    use expect_test::{Expect, expect};
    use protocol::markup::put;

    fn check(body: &str, step: u32, expect: Expect) {
        let layout =
            look(&run(body), &at_step(step), |scene| Layout::new(scene, scene.detail.unwrap()));
        let mut out = String::new();
        for mask in &layout.masks {
            let marks = mask.inside.iter().map(|&is_inside| if is_inside { '#' } else { '.' });
            put!(out, "{}: {}\n", mask.name, marks.collect::<String>());
        }
        for row in layout.rows() {
            let shown = match &row.values {
                Values::Uniform { shown, every_lane_has_it: true } => vec![shown, "in all"],
                Values::Uniform { shown, every_lane_has_it: false } => vec![shown, "in some"],
                Values::Varying(values) => values.iter().map(|value| &*value.shown).collect(),
            };
            put!(out, "{}: {}\n", row.name, shown.join(" "));
        }
        expect.assert_eq(&out);
    }

    #[test]
    fn idle_lanes_have_variables_but_no_pieces() {
        check(
            "var x = 7u; if i < 3 { x = i * 2 + i / 4; }",
            3,
            expect![[r#"
            if i < 3: ###.....
            runs now: ###.....
            i: 0 1 2 3 4 5 6 7
            x: 0 2 4 7 7 7 7 7
            i * 2: 0 2 4 · · · · ·
            i / 4: 0 in some
            i * 2 + i / 4: 0 2 4 · · · · ·
        "#]],
        );
    }

    #[test]
    fn masks_nest() {
        check(
            "if i < 6 { if i % 2 == 0 {} else { let odd = i > 2; } }",
            3,
            expect![[r#"
            if i < 6: ######..
            if not i % 2 == 0: .#.#.#..
            runs now: .#.#.#..
            i: 0 1 2 3 4 5 6 7
            odd: F F F T F T F F
            i > 2: · F · T · T · ·
        "#]],
        );
    }

    #[test]
    fn the_last_page_may_be_short() {
        assert_eq!(chunks(0..70, 32), [0..32, 32..64, 64..70]);
    }
}
