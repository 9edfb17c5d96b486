//! Writes a layout as SVG, from the back to the front.

use super::Tense;
use super::edges::{Edge, Shape};
use super::grid::HEADER_HEIGHT;
use super::layout::Layout;
use super::nodes::{Face, Mark, ValueBox};
use super::overview::{MAP, Overview, Pixel};
use super::rows::{LABEL_X, RowBackground, RowLabel};
use crate::geometry::{Label, Point, Rect, Size};
use protocol::Action;
use protocol::markup::{class_if, does, put, text};
use trace::flow::Fate;

/// Animation is costly, so travellers are written only until they have taken this many bytes.
const MOST_TRAVELLER_BYTES: usize = 20_000;
/// A small circle round the current point of a path.
const KNOB: &str = "m-1.5 0a1.5 1.5 0 1 0 3 0a1.5 1.5 0 1 0 -3 0";

pub(super) fn render(layout: &Layout) -> String {
    let mut markup = String::new();
    let out = &mut markup;
    let Size { width, height } = layout.extent;
    put!(out, r#"<div class="extent" style="width:{width}px;height:{height}px">"#);
    put!(out, r#"<svg class="flow" role="img" "#);
    put!(out, r#"aria-label="Flow of values: lanes across, time down" "#);
    put!(out, "{}>", layout.pane.svg_attributes());
    let Size { width, height } = layout.pane;
    let clear = does(&Action::Clear);
    put!(out, r#"<rect class="paper" width="{width}" height="{height}" {clear}/>"#);

    for background in &layout.backgrounds {
        row_background(out, background, width);
    }
    edges(out, layout);
    travellers(out, layout);
    for value in &layout.values {
        value_box(out, value);
    }
    blank(out, layout.gutter_width, height);
    for label in &layout.labels {
        row_label(out, label);
    }
    header(out, layout);
    if let Some(map) = &layout.overview {
        overview(out, map);
    }
    markup + "</svg></div>"
}

pub(super) fn fate_sign(fate: Fate) -> &'static str {
    match fate {
        Fate::Dropped => "✗",
        Fate::Repeated => "×2",
    }
}

/// Hides what has been drawn so far in the top left corner.
fn blank(out: &mut String, width: f32, height: f32) {
    put!(out, r#"<rect class="paper" width="{width}" height="{height}"/>"#);
}

fn row_background(out: &mut String, background: &RowBackground, width: f32) {
    if let Some(specks) = &background.specks {
        put!(out, r#"<path class="idle" d=""#);
        for &x in specks {
            put!(out, "M{}h0", Point { x, y: background.y });
        }
        put!(out, r#""/>"#);
    }
    let Some(divider) = &background.divider else { return };
    put!(out, r#"<path class="barrier" d="M0 {:.1}H{width}"/>"#, divider.y);
    if let Some(Label { at: Point { x, y }, text }) = &divider.label {
        put!(out, r#"<text class="aside" x="{x}" y="{y:.1}" text-anchor="end">{text}</text>"#);
    }
}

fn row_label(out: &mut String, label: &RowLabel) {
    let future = class_if(label.is_future, "future");
    put!(out, r#"<g class="label {future}" {}>"#, does(&Action::Step(label.step)));
    put!(out, "<title>{}</title>", text(&label.tooltip));
    for (attributes, line) in [("", &label.title), (r#" class="aside""#, &label.note)] {
        let Point { x, y } = line.at;
        put!(out, r#"<text{attributes} x="{x}" y="{y:.1}">{}</text>"#, text(&line.text));
    }
    put!(out, "</g>");
}

/// Edges of one look share a `<path>`, as thousands of elements would be slow.
fn edges(out: &mut String, layout: &Layout) {
    let mut future = String::new();
    let mut plain = String::new();
    let mut bars = String::new();
    let mut lit = String::new();
    for edge in &layout.edges {
        let layer = match edge {
            Edge { tense: Tense::Future, .. } => &mut future,
            Edge { is_lit: true, .. } => &mut lit,
            Edge { shape: Shape::Bar { .. }, .. } => &mut bars,
            _ => &mut plain,
        };
        edge_path(layer, edge.shape);
        if let Shape::Bar { to, .. } = edge.shape
            && edge.tense != Tense::Future
        {
            put!(bars, "M{to}{KNOB}");
        }
    }
    let fine = class_if(layout.has_dots, "fine");
    for (class, path) in [("future", future), ("", plain), ("bar", bars), ("lit", lit)] {
        put!(out, r#"<path class="edge {class} {fine}" d="{path}"/>"#);
    }
}

fn edge_path(out: &mut String, shape: Shape) {
    match shape {
        Shape::Descent { from, turn_y, bend_y, to } => {
            let first_control = Point { x: from.x, y: bend_y };
            let second_control = Point { x: to.x, y: bend_y };
            put!(out, "M{from}V{turn_y:.1}C{first_control} {second_control} {to}");
        }
        Shape::Sag { from, control, to } => put!(out, "M{from}Q{control} {to}"),
        Shape::Bar { from, to } => put!(out, "M{from}h0H{:.1}", to.x),
    }
}

/// A dot runs along each edge of the current step.
fn travellers(out: &mut String, layout: &Layout) {
    let start = out.len();
    for edge in &layout.edges {
        let bytes_taken = out.len() - start;
        if bytes_taken >= MOST_TRAVELLER_BYTES {
            break;
        }
        if edge.tense != Tense::Present || matches!(edge.shape, Shape::Bar { .. }) {
            continue;
        }
        // A new id makes a new element, whose motion starts again.
        put!(out, r#"<circle id="t{}-{bytes_taken}" class="traveller" r="3.5" "#, layout.step);
        put!(out, r#"style="offset-path:path('"#);
        edge_path(out, edge.shape);
        put!(out, r#"')"/>"#);
    }
}

fn value_box(out: &mut String, value: &ValueBox) {
    let tense = match value.tense {
        Tense::Past => "",
        Tense::Present => "current",
        Tense::Future => "future",
    };
    let lit = class_if(value.is_lit, "lit");
    let faulty = class_if(value.is_faulty, "faulty");
    let dot = class_if(value.face.is_none(), " dot");
    let action = value.action.as_ref().map(does).unwrap_or_default();
    put!(out, r#"<g class="node {tense} {lit} {faulty}{dot}" {action}>"#);
    if let Some(Face { name, value, .. }) = &value.face {
        put!(out, "<title>{}: {}</title>", text(name), value.as_deref().unwrap_or("not yet"));
    }
    put!(out, r#"<rect {} rx="{:.1}"/>"#, value.rect.attributes(), value.corner_radius);
    if let Some(face) = &value.face {
        writing(out, face);
    }
    put!(out, "</g>");
}

fn writing(out: &mut String, face: &Face) {
    let Label { at, text } = &face.label;
    put!(out, r#"<text {} font-size="{:.1}">{text}</text>"#, at.attributes(), face.font_size);
    let sign = match face.mark {
        None => return,
        Some(Mark::Input(fate)) => fate_sign(fate),
        Some(Mark::Finding) => "!",
        Some(Mark::Swapped) => "⇄",
    };
    put!(out, r#"<text class="mark" {}>{sign}</text>"#, face.mark_at.attributes());
}

fn header(out: &mut String, layout: &Layout) {
    let header = &layout.header;
    blank(out, layout.pane.width, HEADER_HEIGHT);
    for band in &header.bands {
        put!(out, r#"<rect class="band" x="{:.1}" y="8" "#, band.x);
        put!(out, r#"width="{:.1}" height="23" rx="6"/>"#, band.width);
    }
    for number in &header.numbers {
        let active = class_if(number.is_active, "active");
        let action = does(&Action::Lane(number.lane));
        put!(out, r#"<text class="lane {active}" x="{:.1}" y="24" {action}>"#, number.x);
        put!(out, "{}</text>", number.text);
    }
    blank(out, layout.gutter_width, HEADER_HEIGHT);
    put!(out, r#"<text class="aside" x="{LABEL_X}" y="24">{}</text>"#, header.unit);
}

fn overview(out: &mut String, overview: &Overview) {
    let Point { x, y } = overview.corner;
    put!(out, r#"<g class="overview" transform="translate({x} {y})">"#);
    put!(out, r#"<rect class="sheet" width="{}" height="{}" rx="4"/>"#, MAP.width, MAP.height);
    put!(out, r#"<path d=""#);
    for Pixel { x, y } in &overview.pixels {
        put!(out, "M{x} {y}h1");
    }
    put!(out, r#""/><rect class="window" {}/>"#, overview.window.attributes());
    for tile in &overview.tiles {
        let Rect { corner: Point { x, y }, size: Size { width, height } } = tile.rect;
        let action = does(&Action::Scroll([tile.scroll.x, tile.scroll.y]));
        put!(out, r#"<rect class="tile" x="{x}" y="{y}" "#);
        put!(out, r#"width="{width}" height="{height}" {action}/>"#);
    }
    put!(out, "</g>");
}
