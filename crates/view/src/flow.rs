//! Flow: lanes across, time down, and an edge from each value to those it was made from.

use super::{Action, Pane, Picture, Scene, View, fitted};
use base::words;
use ir::MemoryId;
use protocol::markup::{class_if, clipped, does, prose, put, text};
use rustc_hash::FxHashSet;
use trace::flow::{Flow, Kind, Node, NodeId};

const HEADER: f32 = 38.0;
/// Below this column width, values are dots.
const NARROWEST_BOX: f32 = 22.0;
/// The most nodes, and the most edges, in one frame.
const MOST_DRAWN: usize = 2500;

struct Layout {
    /// The width of the row labels.
    margin: f32,
    column: f32,
    row: f32,
    /// The size of a value's box.
    cell: [f32; 2],
    full: [f32; 2],
    size: [f32; 2],
    scroll: [f32; 2],
}

struct Drawing<'a> {
    scene: &'a Scene<'a>,
    flow: &'a Flow,
    layout: Layout,
    step: u32,
    selected: Option<NodeId>,
    lit: FxHashSet<NodeId>,
    out: String,
}

pub(super) fn draw(scene: &Scene, pane: &Pane) -> Picture {
    let rival = (pane.view == View::Rival).then(|| scene.session.rival()).flatten();
    let flow = rival.map_or(&scene.session.trace.flow, |(_, trace)| &trace.flow);
    if flow.rows.is_empty() {
        return Picture { markup: r#"<p class="empty">This run stores no values, so there is no flow to draw. The Lanes view shows its variables.</p>"#.into(), ..Picture::default() };
    }
    let step = if rival.is_some() { u32::MAX } else { scene.viewing.step };
    if scene.viewing.as_table {
        return super::table::flow(scene, flow, step);
    }
    let newest = flow.newest(step).iter().copied();
    let own = newest.clone().rfind(|&id| u32::from(flow.node(id).lane) == scene.lane);
    let chosen = scene.viewing.node.filter(|id| rival.is_none() && flow.sources.contains_key(id));
    let selected = chosen.or(own.filter(|_| rival.is_none() && scene.viewing.lane.is_some()));
    let mut layout = Layout::new(scene, flow, pane);
    if let Some(id) = own.or(newest.clone().next()).filter(|_| pane.follows) {
        layout.reveal(flow, id);
    }
    let lit = selected.map(|id| flow.ancestry(id)).unwrap_or_default();
    let mut drawing = Drawing { scene, flow, layout, step, selected, lit, out: String::new() };
    drawing.picture();
    let caption = rival
        .map(|(schedule, _)| {
            format!("<p><strong>The other schedule ({}), to its end.</strong></p>", schedule.name())
        })
        .unwrap_or_default()
        + &drawing.caption();
    Picture {
        scroll: Some(drawing.layout.scroll).filter(|&scroll| scroll != pane.scroll),
        markup: drawing.out,
        caption,
    }
}

impl Layout {
    fn new(scene: &Scene, flow: &Flow, pane: &Pane) -> Layout {
        let columns = flow
            .rows
            .iter()
            .filter_map(|row| row.nodes.last())
            .map(|&id| flow.column(id) + 1)
            .max()
            .unwrap_or(1)
            .max(flow.rows[0].lanes) as f32;
        let sample = flow
            .rows
            .iter()
            .step_by(flow.rows.len().div_ceil(32))
            .flat_map(|row| row.nodes.iter().take(64))
            .map(|&id| flow.node(id));
        let digits = sample
            .map(|node| {
                scene.show(node.scalar, node.bits).len().min(if node.scalar.is_float() {
                    6
                } else {
                    18
                })
            })
            .max()
            .unwrap_or(1) as f32;
        let (size, margin) = (
            pane.size.map(|side| side.max(120.0)),
            if pane.size[0] < 520.0 { 72.0 } else { 116.0 },
        );
        let (room, legible) = ((size[0] - margin - 12.0) / columns, digits * 7.6 + 5.0);
        // Fit the pane while the values can be read; past that, scroll, unless only the shape could ever be seen.
        let automatic = if columns > 96.0 {
            room.max(1.0)
        } else {
            room.clamp(legible.max(NARROWEST_BOX), legible.max(84.0))
        };
        let column = scene
            .viewing
            .zoom
            .map_or(automatic, |zoom| if zoom > 0.0 { automatic * zoom } else { room })
            .clamp(room.min(2.0), 160.0);
        let row = ((size[1] - HEADER - 4.0) / flow.rows.len() as f32)
            .clamp(if column < NARROWEST_BOX { 36.0 } else { 48.0 }, 104.0);
        let cell = if column < NARROWEST_BOX {
            [(column * 0.7).clamp(1.5, 9.0); 2]
        } else {
            [(column * 0.88).min(legible.max(40.0) + 12.0), (column * 0.8).clamp(24.0, 34.0)]
        };
        let full = [margin + column * columns + 12.0, HEADER + row * flow.rows.len() as f32];
        let scroll = [0, 1].map(|axis| pane.scroll[axis].min(full[axis] - size[axis]).max(0.0));
        Layout { margin, column, row, cell, full, size, scroll }
    }

    fn x(&self, column: u32) -> f32 {
        self.margin + (column as f32 + 0.5) * self.column - self.scroll[0]
    }

    fn y(&self, row: u32) -> f32 {
        HEADER + (row as f32 + 0.42) * self.row - self.scroll[1]
    }

    fn centre(&self, flow: &Flow, id: NodeId) -> [f32; 2] {
        [self.x(flow.column(id)), self.y(flow.node(id).home.unwrap_or_default().0)]
    }

    fn reveal(&mut self, flow: &Flow, id: NodeId) {
        let centre = self.centre(flow, id);
        for (axis, start) in [self.margin, HEADER + 12.0].into_iter().enumerate() {
            if !(start..self.size[axis] - 20.0).contains(&centre[axis]) {
                let wanted = self.scroll[axis] + centre[axis]
                    - start
                    - (self.size[axis] - start) * [0.1, 0.55][axis];
                self.scroll[axis] = wanted.min(self.full[axis] - self.size[axis]).max(0.0).round();
            }
        }
    }
}

impl Drawing<'_> {
    fn picture(&mut self) {
        let Layout { full, size: [width, height], row, scroll, .. } = self.layout;
        let rows = ((scroll[1] / row) as usize).min(self.flow.rows.len())
            ..(((scroll[1] + height) / row) as usize + 1).min(self.flow.rows.len());
        put!(
            self.out,
            r#"<div class="extent" style="width:{}px;height:{}px">"#,
            full[0].max(width),
            full[1].max(height)
        );
        put!(
            self.out,
            r#"<svg class="flow" role="img" aria-label="Flow of values: lanes across, time down" width="{width}" height="{height}" viewBox="0 0 {width} {height}">"#
        );
        put!(
            self.out,
            r#"<rect class="paper" width="{width}" height="{height}" {}/>"#,
            does(&Action::Clear)
        );
        // Rows just below are included for their edges, which start on screen.
        let candidates = self.flow.rows[rows.start..(rows.end + 3).min(self.flow.rows.len())]
            .iter()
            .flat_map(|row| &row.nodes)
            .copied();
        let is_near = |id: &NodeId| {
            (self.layout.margin - self.layout.column..width + self.layout.column)
                .contains(&self.layout.x(self.flow.column(*id)))
        };
        let mut near: Vec<NodeId> = candidates
            .filter(|id| is_near(id) || self.flow.sources[id].iter().any(is_near))
            .collect();
        let thinning = near.len().div_ceil(MOST_DRAWN).max(1) | 1;
        near = near
            .into_iter()
            .enumerate()
            .filter(|(index, id)| index % thinning == 0 || Some(*id) == self.selected)
            .map(|(_, id)| id)
            .collect();
        rows.clone().for_each(|index| self.row_background(index));
        self.edges(&near);
        near.iter().for_each(|&id| self.node(id));
        put!(
            self.out,
            r#"<rect class="paper" width="{}" height="{height}"/>"#,
            self.layout.margin - 2.0
        );
        rows.clone().for_each(|index| self.row_label(index));
        self.header(rows.start.min(self.flow.rows.len() - 1));
        self.overview();
        put!(self.out, "</svg></div>");
    }

    fn visible_columns(&self) -> std::ops::Range<u32> {
        let Layout { scroll, column, size, margin, full, .. } = self.layout;
        (scroll[0] / column) as u32
            ..(((scroll[0] + size[0]).min(full[0] - 12.0) - margin) / column).round() as u32
    }

    fn row_background(&mut self, index: usize) {
        let (row, y, width) =
            (&self.flow.rows[index], self.layout.y(index as u32), self.layout.size[0]);
        if self.layout.column >= NARROWEST_BOX {
            let dots: String = self
                .visible_columns()
                .map(|column| format!("M{:.1} {y:.1}h0", self.layout.x(column)))
                .collect();
            put!(self.out, r#"<path class="idle" d="{dots}"/>"#);
        }
        let Some(next) = self
            .flow
            .rows
            .get(index + 1)
            .filter(|next| next.launch != row.launch || next.barriers > row.barriers)
        else {
            return;
        };
        let (below, name) = (
            y + self.layout.cell[1] / 2.0 + 9.0,
            if next.launch == row.launch { "barrier" } else { "next launch" },
        );
        put!(self.out, r#"<path class="barrier" d="M0 {below:.1}H{width}"/>"#);
        if row.nodes.last().is_some_and(|&id| self.layout.x(self.flow.column(id)) < width - 90.0) {
            put!(
                self.out,
                r#"<text class="aside" x="{}" y="{:.1}" text-anchor="end">{name}</text>"#,
                width - 10.0,
                below + 12.0
            );
        }
    }

    fn row_label(&mut self, index: usize) {
        let (rows, y) = (&self.flow.rows, self.layout.y(index as u32));
        let row = &rows[index];
        let shares_round = [index.wrapping_sub(1), index + 1]
            .iter()
            .any(|&other| rows.get(other).is_some_and(|other| other.round == row.round));
        let first = self.flow.node(row.nodes[0]);
        let lanes: FxHashSet<u16> = row
            .nodes
            .iter()
            .map(|&id| self.flow.node(id))
            .take_while(|node| node.workgroup == first.workgroup)
            .map(|node| node.lane)
            .collect();
        let all = if self.layout.margin < 100.0 {
            row.lanes.to_string()
        } else {
            words::count(row.lanes, "lane")
        };
        let count = format!("{} of {all}", lanes.len());
        let (title, note) = match (row.round.is_empty(), shares_round) {
            (true, _) => (&row.name, &count),
            (false, true) => (&row.name, &row.round),
            (false, false) => (&row.round, &count),
        };
        let is_future = row.nodes.iter().all(|&id| self.flow.node(id).step > self.step);
        let room = (self.layout.margin / 7.6) as usize;
        put!(
            self.out,
            r#"<g class="label {}" {}><title>{} {}</title>"#,
            class_if(is_future, "future"),
            does(&Action::Step(first.step)),
            text(&row.name),
            text(&row.round)
        );
        put!(
            self.out,
            r#"<text x="10" y="{:.1}">{}</text><text class="aside" x="10" y="{:.1}">{}</text></g>"#,
            y - 2.0,
            text(&clipped(title, room)),
            y + 12.0,
            text(&clipped(note, room + 3))
        );
    }

    fn edges(&mut self, nodes: &[NodeId]) {
        let mut paths: [String; 4] = Default::default();
        let mut travellers = String::new();
        let half = self.layout.cell[1] / 2.0;
        for (id, source) in nodes
            .iter()
            .flat_map(|&id| self.flow.sources[&id].iter().map(move |&source| (id, source)))
            .take(2 * MOST_DRAWN)
        {
            let (node, [x1, y1], [x2, y2]) = (
                self.flow.node(id),
                self.layout.centre(self.flow, source),
                self.layout.centre(self.flow, id),
            );
            let path = match node.kind {
                // The comparator's bar stands for the edge that crosses.
                Kind::Sorted { .. } if source != node.parents[0] => {
                    format!("M{x1:.1} {:.1}h0H{x2:.1}", y2 - half - self.bar_height(id))
                }
                _ if y1 == y2 => format!(
                    "M{x1:.1} {:.1}Q{:.1} {:.1} {x2:.1} {:.1}",
                    y1 + half,
                    (x1 + x2) / 2.0,
                    y1 + half + ((x2 - x1).abs() * 0.3).clamp(10.0, 34.0),
                    y1 + half
                ),
                _ => {
                    let bend = y2 - half - (self.layout.row - 2.0 * half) / 2.0;
                    format!(
                        "M{x1:.1} {:.1}V{:.1}C{x1:.1} {bend:.1} {x2:.1} {bend:.1} {x2:.1} {:.1}",
                        y1 + half,
                        (y2 - self.layout.row + half).max(y1 + half),
                        y2 - half
                    )
                }
            };
            let is_bar = path.contains("h0H");
            // A new id makes a new element, whose motion starts again.
            if node.step == self.step && !is_bar && travellers.len() < 20_000 {
                let number = travellers.len();
                put!(
                    travellers,
                    r#"<circle id="t{}-{}" class="traveller" r="3.5" style="offset-path:path('{path}')"/>"#,
                    self.step,
                    number
                );
            }
            paths[if node.step > self.step {
                0
            } else if self.lit.contains(&id) {
                3
            } else {
                1 + usize::from(is_bar)
            }] += &path;
            if is_bar && node.step <= self.step {
                put!(
                    paths[2],
                    "M{x2:.1} {:.1}m-1.5 0a1.5 1.5 0 1 0 3 0a1.5 1.5 0 1 0 -3 0",
                    y2 - half - self.bar_height(id)
                );
            }
        }
        for (class, path) in ["future", "", "bar", "lit"].iter().zip(paths) {
            put!(
                self.out,
                r#"<path class="edge {class} {}" d="{path}"/>"#,
                class_if(self.layout.column < NARROWEST_BOX, "fine")
            );
        }
        self.out += &travellers;
    }

    /// Comparators that overlap are stacked.
    fn bar_height(&self, id: NodeId) -> f32 {
        let Kind::Sorted { partner } = self.flow.node(id).kind else { return 0.0 };
        let (own, other) = (self.flow.column(id), self.flow.column(partner));
        let span = own.abs_diff(other).max(1);
        (self.layout.row - self.layout.cell[1]) * (1.0 + (own.min(other) % span) as f32)
            / (span as f32 + 1.0)
    }

    fn element(&self, (memory, offset): (MemoryId, u32), node: &Node) -> String {
        self.scene.now.program.memory(memory).element(offset, node.scalar.size())
    }

    fn node(&mut self, id: NodeId) {
        let (node, [x, y], [width, height]) =
            (self.flow.node(id), self.layout.centre(self.flow, id), self.layout.cell);
        let input =
            if let Kind::Input(memory, offset) = node.kind { Some((memory, offset)) } else { None };
        let reduction = self.flow.reduction.as_ref().zip(input);
        let mark = reduction.and_then(|(it, input)| {
            [(&it.dropped, "✗"), (&it.repeated, "×2")]
                .into_iter()
                .find(|(list, _)| list.binary_search(&input).is_ok())
        });
        let is_faulty = node.cell.is_some_and(|cell| {
            node.step <= self.step
                && self
                    .scene
                    .viewing
                    .element
                    .as_ref()
                    .is_some_and(|element| *element == self.element(cell, node))
        });
        let state = if node.step > self.step {
            "future"
        } else {
            class_if(node.step == self.step, "current")
        };
        let classes = format!(
            "node {state} {} {}",
            class_if(self.lit.contains(&id), "lit"),
            class_if(mark.is_some() || is_faulty, "faulty")
        );
        let is_lit = self.scene.viewing.node.is_some() && self.lit.contains(&id);
        let action = if self.step == u32::MAX {
            String::new()
        } else {
            does(&Action::Node { id, lane: node.lane.into(), step: node.step, is_lit })
        };
        let shape = format!(
            r#"x="{:.1}" y="{:.1}" width="{width:.1}" height="{height:.1}" rx="{:.1}""#,
            x - width / 2.0,
            y - height / 2.0,
            (width / 3.0).min(7.0)
        );
        if self.layout.column < NARROWEST_BOX {
            return put!(self.out, r#"<g class="{classes} dot" {action}><rect {shape}/></g>"#);
        }
        let shown = self.scene.show(node.scalar, node.bits);
        let name = input
            .or(node.cell)
            .map_or(format!("lane {}", node.lane), |cell| self.element(cell, node));
        let label = if node.step > self.step && input.is_none() {
            "?".into()
        } else {
            fitted(shown.clone(), node.scalar, node.bits, ((width - 3.0) / 6.6) as usize)
        };
        let font = ((width - 5.0) / (0.6 * label.chars().count() as f32)).min(height * 0.47);
        put!(
            self.out,
            r#"<g class="{classes}" {action}><title>{}: {}</title><rect {shape}/>"#,
            text(&name),
            if label == "?" { "not yet" } else { &shown }
        );
        put!(
            self.out,
            r#"<text x="{x:.1}" y="{:.1}" font-size="{font:.1}">{label}</text>"#,
            y + font * 0.36
        );
        let swapped = matches!(node.kind, Kind::Sorted { .. })
            && node.step <= self.step
            && self.flow.node(node.parents[0]).bits != node.bits;
        if let Some(sign) =
            mark.map(|(_, sign)| sign).or(is_faulty.then_some("!")).or(swapped.then_some("⇄"))
        {
            put!(
                self.out,
                r#"<text class="mark" x="{:.1}" y="{:.1}">{sign}</text>"#,
                x + width / 2.0 - 5.0,
                y - height / 2.0 - 2.0
            );
        }
        put!(self.out, "</g>");
    }

    /// Lane numbers, in bands of one subgroup, or of one workgroup where those would be too narrow.
    fn header(&mut self, top_row: usize) {
        let (layout, row, columns) =
            (&self.layout, &self.flow.rows[top_row], self.visible_columns());
        let (group, width, mut out) =
            (row.group_width.max(1), self.scene.now.program.subgroup_size, String::new());
        put!(out, r#"<rect class="paper" width="{}" height="{HEADER}"/>"#, layout.size[0]);
        let band = if layout.column * (width as f32) < 16.0 { group } else { width };
        let every = ((30.0 / layout.column).max(1.0) as u32).next_power_of_two();
        for column in columns
            .clone()
            .filter(|&column| column == columns.start || (column % group).is_multiple_of(band))
        {
            let count = (band - column % group % band).min(group - column % group);
            put!(
                out,
                r#"<rect class="band" x="{:.1}" y="8" width="{:.1}" height="23" rx="6"/>"#,
                layout.x(column) - layout.column / 2.0 + 1.0,
                (layout.column * count as f32 - 2.0).max(0.5)
            );
        }
        for column in columns.clone().filter(|column| {
            if every < group {
                (column % group).is_multiple_of(every)
            } else {
                column.is_multiple_of(every.next_multiple_of(group))
            }
        }) {
            let (lane, workgroup) = (column % group, column / group);
            let is_active = self.step != u32::MAX
                && workgroup == self.scene.now.group.index
                && self
                    .scene
                    .detail
                    .is_some_and(|detail| detail.active.binary_search(&lane).is_ok());
            let label =
                if lane == 0 && workgroup > 0 { format!("w{workgroup}") } else { lane.to_string() };
            let x = layout.x(column) + if every > 1 { 8.0 } else { 0.0 };
            put!(
                out,
                r#"<text class="lane {}" x="{x:.1}" y="24" {}>{label}</text>"#,
                class_if(is_active, "active"),
                does(&Action::Lane(lane))
            );
        }
        put!(
            out,
            r#"<rect class="paper" width="{}" height="{HEADER}"/><text class="aside" x="10" y="24">{}</text>"#,
            layout.margin - 2.0,
            if group > row.lanes { "element" } else { "lane" }
        );
        self.out += &out;
    }

    /// Where the picture is wider than the pane: a small map of it, with the visible part framed.
    fn overview(&mut self) {
        const MAP: [f32; 2] = [128.0, 64.0];
        const TILES: usize = 8;
        let Layout { full, size, scroll, .. } = self.layout;
        if full[0] < size[0] * 1.3 || size[0] < 420.0 {
            return;
        }
        let scale = [MAP[0] / full[0], MAP[1] / full[1].max(size[1])];
        put!(
            self.out,
            r#"<g class="overview" transform="translate({} {})"><rect class="sheet" width="{}" height="{}" rx="4"/><path d=""#,
            size[0] - MAP[0] - 10.0,
            size[1] - MAP[1] - 10.0,
            MAP[0],
            MAP[1]
        );
        for row in self.flow.rows.iter().step_by(self.flow.rows.len().div_ceil(24)) {
            let mut marks: Vec<[u32; 2]> = row
                .nodes
                .iter()
                .map(|&id| self.layout.centre(self.flow, id))
                .map(|at| [0, 1].map(|axis| ((at[axis] + scroll[axis]) * scale[axis]) as u32))
                .collect();
            marks.dedup();
            marks.into_iter().for_each(|[x, y]| put!(self.out, "M{x} {y}h1"));
        }
        put!(
            self.out,
            r#""/><rect class="window" x="{:.1}" y="{:.1}" width="{:.1}" height="{:.1}"/>"#,
            scroll[0] * scale[0],
            scroll[1] * scale[1],
            size[0] * scale[0],
            size[1] * scale[1]
        );
        for tile in (0..TILES * TILES)
            .map(|index| [index % TILES, index / TILES].map(|at| at as f32 / TILES as f32))
        {
            let target =
                does(&Action::Scroll([0, 1].map(|axis| {
                    (tile[axis] + 0.5 / TILES as f32) * full[axis] - size[axis] / 2.0
                })));
            put!(
                self.out,
                r#"<rect class="tile" x="{}" y="{}" width="{}" height="{}" {target}/>"#,
                tile[0] * MAP[0],
                tile[1] * MAP[1],
                MAP[0] / TILES as f32,
                MAP[1] / TILES as f32
            );
        }
        put!(self.out, "</g>");
    }

    /// Such as "`values[1, 3, … 15]`".
    fn elements(&self, cells: &[(MemoryId, u32)]) -> String {
        let of_one = |cells: &[(MemoryId, u32)]| {
            let memory = self.scene.now.program.memory(cells[0].0);
            let Some((_, _, stride)) = memory.ty.elements() else {
                return format!("`{}`", memory.name);
            };
            let mut indices: Vec<u32> = cells.iter().map(|(_, offset)| offset / stride).collect();
            indices.dedup();
            format!("`{}[{}]`", memory.name, words::numbers(&indices))
        };
        words::list(&cells.chunk_by(|a, b| a.0 == b.0).map(of_one).collect::<Vec<_>>())
    }

    fn caption(&self) -> String {
        let (flow, mut out) = (self.flow, String::new());
        if let Some(node) =
            self.selected.map(|id| flow.node(id)).filter(|node| node.step <= self.step)
        {
            let mut inputs: Vec<_> = self
                .lit
                .iter()
                .filter_map(|&id| {
                    if let Kind::Input(memory, offset) = flow.node(id).kind {
                        Some((memory, offset))
                    } else {
                        None
                    }
                })
                .collect();
            inputs.sort_unstable();
            let origin = if inputs.is_empty() {
                "indices and constants alone".into()
            } else {
                format!("{}: {}", words::count(inputs.len(), "input"), self.elements(&inputs))
            };
            let hint = class_if(
                self.scene.viewing.node.is_some(),
                " Click a lit value to go to its step.",
            );
            put!(
                out,
                r#"<p class="origin">{}</p>"#,
                prose(&format!(
                    "{} came from {origin}.{hint}",
                    self.scene.show(node.scalar, node.bits)
                ))
            );
        }
        if let Some(reduction) = &flow.reduction {
            for (cells, sign, fate) in [
                (&reduction.dropped, "✗", "Never reaching the result"),
                (&reduction.repeated, "×2", "Counted more than once"),
            ] {
                if !cells.is_empty() {
                    put!(
                        out,
                        r#"<p class="warning">{sign} {fate}: {}.</p>"#,
                        prose(&self.elements(cells))
                    );
                }
            }
        }
        if flow.work > 0 {
            put!(
                out,
                "<p><strong>Work {}</strong> on data, <strong>depth {}</strong>.",
                words::count(flow.work, "operation"),
                words::grouped(flow.depth.into())
            );
            put!(
                out,
                " One after another, they would take {} steps.</p>",
                words::grouped(flow.work.into())
            );
        }
        flow.full_at.inspect(|&step| {
            put!(
                out,
                "<p>The picture ends at step {}, where it reached its size limit.</p>",
                words::grouped(step.into())
            )
        });
        out
    }
}
