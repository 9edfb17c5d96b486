//! Memory: buffers and workgroup arrays, with arrows for this step's reads and writes.

use super::{Action, Pane, Picture, Scene, fitted};
use base::words;
use check::Access;
use ir::{Leaf, Memory, MemoryId, Space, Type};
use protocol::markup::{class_if, clipped, does, put, text};
use rustc_hash::FxHashMap;
use trace::Write;

/// The most cells of one array in a frame.
const PAGE: u32 = 256;
const CELL_HEIGHT: f32 = 26.0;
/// The room above the cells for the lanes and their arrows.
const ARROWS: f32 = 46.0;

pub(super) fn draw(scene: &Scene, pane: &Pane) -> Picture {
    let (program, used) = (scene.now.program, scene.now.kernel.memories());
    let shared = program.memories_in(Space::Workgroup).filter(|(id, _)| used.contains(id));
    let mut out = String::new();
    for (id, memory) in
        shared.chain(program.memories_in(Space::Buffer)).filter(|(_, memory)| memory.size > 0)
    {
        Array::new(scene, id, memory, pane.size[0] - 32.0).draw(&mut out);
    }
    let caption = r#"<p class="legend"><span class="read">↑ read</span> <span class="written">↓ written</span> <span>L3: lane 3 wrote it last. Click to go to that step.</span> <span class="padding">padding</span></p>"#;
    Picture { markup: out, caption: caption.into(), scroll: None }
}

struct Array<'a> {
    scene: &'a Scene<'a>,
    id: MemoryId,
    memory: &'a Memory,
    /// The bytes in a cell, the first cell shown, and how many there are in all.
    unit: u32,
    first: u32,
    count: u32,
    cells: Vec<(Leaf, u64)>,
    columns: u32,
    cell_width: f32,
    /// This step's accesses: the cell, the lane, and whether it writes.
    touches: Vec<(u32, u32, bool)>,
}

impl<'a> Array<'a> {
    fn new(scene: &'a Scene<'a>, id: MemoryId, memory: &'a Memory, room: f32) -> Array<'a> {
        let mut element = &memory.ty;
        // The innermost rows of a 2-D array, or the elements of an array of structs, each get a line.
        let mut line = None;
        while let Type::Array { element: inner, stride, .. } = element {
            (line, element) = (
                line.filter(|_| matches!(**inner, Type::Scalar(_))).or((!matches!(
                    **inner,
                    Type::Scalar(_)
                ))
                .then_some(*stride)),
                inner,
            );
        }
        let unit = element
            .runs()
            .iter()
            .take(64)
            .map(|run| run.scalar.size())
            .min()
            .unwrap_or(element.scalar().size());
        let accesses = scene
            .detail
            .iter()
            .flat_map(|detail| &detail.accesses)
            .filter(|access| access.memory == id);
        let touches = accesses.flat_map(|it| {
            let cells = move |&(lane, offset, _): &(u32, u32, bool)| {
                (offset / unit..(offset + it.bytes) / unit).map(move |cell| {
                    (cell, lane, matches!(it.access, Access::Write | Access::Atomic))
                })
            };
            it.lanes.iter().filter(|(_, _, is_inside)| *is_inside).flat_map(cells)
        });
        let (touches, count): (Vec<_>, _) = (touches.collect(), memory.size / unit);
        let line = line.map(|stride| stride / unit).filter(|cells| (2..=64).contains(cells));
        let page = line.map_or(PAGE, |line| PAGE / line * line);
        let followed = touches
            .iter()
            .find(|(_, lane, _)| *lane == scene.lane)
            .or(touches.first())
            .map_or(0, |(cell, ..)| *cell);
        let chosen = scene
            .viewing
            .pages
            .iter()
            .find(|(name, _)| *name == memory.name)
            .map_or(followed, |(_, first)| *first);
        let (first, bytes) = (chosen.min(count.max(1) - 1) / page * page, scene.now.bytes(id, 0));
        let cell = |index: u32| {
            let leaf = memory.ty.leaf((index * unit).into(), 1);
            let bits = leaf.scalar.and_then(|scalar| {
                Some(scalar.read(bytes.get(leaf.offset as usize..)?.get(..scalar.size() as usize)?))
            });
            (leaf, bits.unwrap_or(0))
        };
        let cells: Vec<(Leaf, u64)> = (first..count.min(first + page)).map(cell).collect();
        let digits = cells
            .iter()
            .filter_map(|(leaf, bits)| {
                leaf.scalar
                    .map(|it| scene.show(it, *bits).len().min(if it.is_float() { 6 } else { 18 }))
            })
            .max()
            .unwrap_or(1);
        let legible =
            if scene.viewing.heat { 14.0 } else { (digits as f32 * 7.4 + 10.0).max(38.0) };
        let fitting = ((room - 44.0) / legible).max(1.0) as u32;
        let columns = match line {
            Some(line) if matches!(element, Type::Scalar(_)) => line,
            Some(line) => line << (fitting / line).max(1).ilog2(),
            None => 1 << fitting.ilog2(),
        };
        Array {
            scene,
            id,
            memory,
            unit,
            first,
            count,
            cells,
            columns,
            cell_width: ((room - 44.0) / columns as f32).clamp(legible, legible.max(56.0)),
            touches,
        }
    }

    /// The last write to each cell shown, up to the current step.
    fn writers(&self) -> FxHashMap<u32, Write> {
        const FURTHEST: usize = 400_000;
        let (trace, step) = (&self.scene.session.trace, self.scene.viewing.step);
        let is_shared = self.memory.space == Space::Workgroup;
        let since = trace.steps[..step as usize]
            .iter()
            .rposition(|step| is_shared && step.begins_workgroup)
            .unwrap_or(0) as u32;
        let earlier = trace.writes[..trace.writes.partition_point(|write| write.step <= step)]
            .iter()
            .rev()
            .take(FURTHEST);
        let (mut writers, shown) =
            (FxHashMap::default(), self.first..self.first + self.cells.len() as u32);
        for write in
            earlier.take_while(|write| write.step > since).filter(|write| write.memory == self.id)
        {
            for cell in (write.offset / self.unit
                ..(write.offset + u32::from(write.bytes)) / self.unit)
                .filter(|cell| shown.contains(cell))
            {
                writers.entry(cell).or_insert(*write);
            }
        }
        writers
    }

    fn heading(&self, out: &mut String) {
        let (name, shown) = (&self.memory.name, self.cells.len() as u32);
        let kind = if self.memory.space == Space::Workgroup {
            "workgroup memory"
        } else if self.memory.writable {
            "buffer"
        } else {
            "read-only buffer"
        };
        put!(
            out,
            "<h3><code>{}</code> <small>{}, {kind}, {}</small>",
            text(name),
            text(&self.memory.ty.to_string()),
            words::count(self.memory.size, "byte")
        );
        for (label, first) in [
            ("Earlier", self.first.checked_sub(1)),
            ("Later", Some(self.first + shown).filter(|&next| next < self.count)),
        ] {
            first.inspect(|&first| {
                put!(out, " <button {}>{label}</button>", does(&Action::Page(name.clone(), first)))
            });
        }
        put!(out, "</h3>");
        let accesses = self
            .scene
            .detail
            .iter()
            .flat_map(|detail| &detail.accesses)
            .filter(|access| access.memory == self.id);
        for access in accesses {
            let outside: Vec<u32> = access
                .lanes
                .iter()
                .filter(|(_, _, is_inside)| !is_inside)
                .map(|(lane, ..)| *lane)
                .collect();
            if !outside.is_empty() {
                put!(
                    out,
                    r#"<p class="warning">✗ Out of bounds in {}.</p>"#,
                    words::lanes(&outside)
                );
            }
        }
    }

    fn draw(&self, out: &mut String) {
        let (scene, writers, width) = (self.scene, self.writers(), self.cell_width);
        let has_names =
            self.cells.iter().any(|(leaf, _)| leaf.path.contains('.')) && !scene.viewing.heat;
        let pitch = if scene.viewing.heat { width.min(CELL_HEIGHT) } else { CELL_HEIGHT + 13.0 };
        let height = if scene.viewing.heat { pitch - 1.0 } else { CELL_HEIGHT };
        let top =
            if self.touches.is_empty() { 2.0 } else { ARROWS } + if has_names { 12.0 } else { 0.0 };
        let corner = |cell: u32| {
            [
                44.0 + ((cell - self.first) % self.columns) as f32 * width,
                top + ((cell - self.first) / self.columns) as f32 * pitch,
            ]
        };
        let size = [
            46.0 + width * self.columns.min(self.cells.len() as u32) as f32,
            top + pitch * (self.cells.len() as u32).div_ceil(self.columns) as f32,
        ];
        let numbers = || {
            self.cells
                .iter()
                .filter_map(|(leaf, bits)| leaf.scalar.map(|scalar| scalar.to_f64(*bits)))
                .filter(|value| value.is_finite())
        };
        let (least, most) =
            (numbers().fold(f64::MAX, f64::min), numbers().fold(f64::MIN, f64::max));
        put!(out, r#"<section class="array">"#);
        self.heading(out);
        put!(
            out,
            r#"<svg class="memory" role="img" aria-label="{}" width="{1}" height="{2}" viewBox="0 0 {1} {2}">"#,
            text(&self.memory.name),
            size[0].max(340.0),
            size[1]
        );
        for (cell, (leaf, bits)) in (self.first..).zip(&self.cells) {
            let [x, y] = corner(cell);
            if (cell - self.first).is_multiple_of(self.columns) {
                put!(
                    out,
                    r#"<text class="aside" x="40" y="{}" text-anchor="end">{}</text>"#,
                    y + height / 2.0 + 4.0,
                    text(
                        leaf.path
                            .split_inclusive(']')
                            .next()
                            .filter(|index| index.starts_with('['))
                            .unwrap_or_default()
                    )
                );
            }
            let shape = format!(
                r#"x="{x:.1}" y="{y:.1}" width="{:.1}" height="{height}" rx="4""#,
                width - 2.0
            );
            let Some(scalar) = leaf.scalar else {
                put!(
                    out,
                    r#"<g class="cell padding"><title>padding</title><rect {shape}/><path d="M{x:.1} {:.1}l{:.1} -{height}"/></g>"#,
                    y + height,
                    width - 2.0
                );
                continue;
            };
            let touched = |writes: bool| {
                self.touches.iter().any(|&(own, _, kind)| own == cell && kind == writes)
            };
            let (name, shown, writer) = (
                format!("{}{}", self.memory.name, leaf.path),
                scene.show(scalar, *bits),
                writers.get(&cell),
            );
            let is_faulty = scene.viewing.element.as_ref().is_some_and(|element| {
                name.strip_prefix(element)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
            });
            let action = writer.map(|write| does(&Action::Step(write.step))).unwrap_or_default();
            let history = writer
                .map(|write| format!(", written by lane {} in step {}", write.lane, write.step))
                .unwrap_or_default();
            put!(
                out,
                r#"<g class="cell {} {} {}" {action}><title>{} = {shown}{history}</title><rect {shape}/>"#,
                class_if(touched(false), "read"),
                class_if(touched(true), "written"),
                class_if(is_faulty, "faulty"),
                text(&name)
            );
            if scene.viewing.heat {
                put!(
                    out,
                    r#"<rect class="heat" {shape} opacity="{:.2}"/>"#,
                    ((scalar.to_f64(*bits) - least) / (most - least).max(f64::MIN_POSITIVE))
                        .clamp(0.0, 1.0)
                );
            } else if leaf.offset == i64::from(cell * self.unit) {
                put!(
                    out,
                    r#"<text x="{:.1}" y="{:.1}">{}</text>"#,
                    x + width / 2.0 - 1.0,
                    y + 17.5,
                    fitted(shown, scalar, *bits, ((width - 4.0) / 7.2) as usize)
                );
                writer.inspect(|write| {
                    put!(
                        out,
                        r#"<text class="writer" x="{:.1}" y="{:.1}">{}L{}</text>"#,
                        x + width / 2.0,
                        y + height + 9.5,
                        class_if(is_faulty, "! "),
                        write.lane
                    )
                });
            }
            if has_names && cell - self.first < self.columns {
                put!(
                    out,
                    r#"<text class="writer" x="{:.1}" y="{:.1}">{}</text>"#,
                    x + width / 2.0,
                    y - 4.0,
                    text(&clipped(
                        leaf.path.rsplit(']').next().unwrap_or_default().trim_start_matches('.'),
                        (width / 6.0) as usize
                    ))
                );
            }
            put!(out, "</g>");
        }
        self.arrows(out, size[0].max(340.0), &corner);
        put!(out, "</svg></section>");
    }

    /// Lanes stand in a line above the cells. A read points up to its lane and a write down to its cell.
    fn arrows(&self, out: &mut String, width: f32, corner: &dyn Fn(u32) -> [f32; 2]) {
        const MOST_LANES: usize = 32;
        let shown: Vec<_> = self
            .touches
            .iter()
            .filter(|(cell, ..)| (self.first..self.first + self.cells.len() as u32).contains(cell))
            .collect();
        let mut lanes: Vec<u32> = shown.iter().map(|(_, lane, _)| *lane).collect();
        lanes.sort_unstable();
        lanes.dedup();
        let start = lanes.iter().position(|&lane| lane == self.scene.lane).unwrap_or(0)
            / MOST_LANES
            * MOST_LANES;
        let lanes = &lanes[start..lanes.len().min(start + MOST_LANES)];
        let pitch = ((width - 46.0) / lanes.len() as f32).min(self.cell_width.max(20.0));
        for (x, &lane) in (0..).map(|index| 44.0 + (index as f32 + 0.5) * pitch).zip(lanes) {
            put!(
                out,
                r#"<g class="arrows {}"><text class="lane" x="{x:.1}" y="11" {}>{lane}</text>"#,
                class_if(lane == self.scene.lane, "chosen"),
                does(&Action::Lane(lane))
            );
            for &&(cell, _, writes) in shown.iter().filter(|(_, own, _)| *own == lane).take(8) {
                let [left, top] = corner(cell);
                let end = left + self.cell_width * if writes { 0.62 } else { 0.34 };
                let head = if writes {
                    "m-3 -5l3 5l3 -5".to_owned()
                } else {
                    format!("M{x:.1} 15m-3 5l3 -5l3 5")
                };
                put!(
                    out,
                    r#"<path class="{}" d="M{x:.1} 15C{x:.1} 34 {end:.1} {:.1} {end:.1} {top:.1}{head}"/>"#,
                    if writes { "written" } else { "read" },
                    top - 18.0
                );
            }
            put!(out, "</g>");
        }
        if !lanes.is_empty() {
            put!(out, r#"<text class="aside" x="40" y="11" text-anchor="end">lane</text>"#);
        }
    }
}
