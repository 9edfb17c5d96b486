//! Writes each array as a heading and an SVG.

use super::arrows::{Arrow, LaneArrows};
use super::layout::{Array, Cell, Face, Heading, Value};
use crate::geometry::{Label, Point, Rect, Size};
use base::words;
use protocol::markup::{class_if, does, put, text};
use protocol::{Action, Picture};

const LEGEND: &str = concat!(
    r#"<p class="legend"><span class="read">↑ read</span> "#,
    r#"<span class="written">↓ written</span> "#,
    "<span>L3: lane 3 wrote it last. Click to go to that step.</span> ",
    r#"<span class="padding">padding</span></p>"#,
);

pub(super) fn render(arrays: &[Array]) -> Picture {
    let mut markup = String::new();
    for one in arrays {
        array(&mut markup, one);
    }
    Picture { markup, caption: LEGEND.to_owned(), scroll: None }
}

fn array(out: &mut String, array: &Array) {
    put!(out, r#"<section class="array">"#);
    heading(out, &array.heading);
    put!(out, r#"<svg class="memory" role="img" aria-label="{}" "#, text(&array.heading.name));
    put!(out, "{}>", array.size.svg_attributes());
    for Cell { rect, index, value } in &array.cells {
        if let Some(index) = index {
            margin_label(out, index.at, &index.text);
        }
        match value {
            Some(value) => value_cell(out, *rect, value),
            None => padding_cell(out, *rect),
        }
    }
    for lane in &array.arrows {
        lane_arrows(out, lane);
    }
    if !array.arrows.is_empty() {
        margin_label(out, Point { x: array.index_x, y: 11.0 }, "lane");
    }
    put!(out, "</svg></section>");
}

fn heading(out: &mut String, heading: &Heading) {
    let bytes = words::count(heading.bytes, "byte");
    put!(out, "<h3><code>{}</code> ", text(&heading.name));
    put!(out, "<small>{}, {}, {bytes}</small>", text(&heading.ty), heading.kind);
    for (label, cell) in [("Earlier", heading.earlier), ("Later", heading.later)] {
        if let Some(cell) = cell {
            let action = does(&Action::Page(heading.name.clone(), cell));
            put!(out, " <button {action}>{label}</button>");
        }
    }
    put!(out, "</h3>");
    for lanes in &heading.out_of_bounds {
        put!(out, r#"<p class="warning">✗ Out of bounds in {}.</p>"#, words::lanes(lanes));
    }
}

fn margin_label(out: &mut String, at: Point, label: &str) {
    let Point { x, y } = at;
    put!(out, r#"<text class="aside" x="{x}" y="{y}" text-anchor="end">{}</text>"#, text(label));
}

fn rounded(rect: Rect) -> String {
    let Size { width, height } = rect.size;
    format!(r#"{} width="{width:.1}" height="{height}" rx="4""#, rect.corner.attributes())
}

/// Struck through from the bottom left.
fn padding_cell(out: &mut String, rect: Rect) {
    let Size { width, height } = rect.size;
    let bottom_left = Point { y: rect.corner.y + height, ..rect.corner };
    put!(out, r#"<g class="cell padding"><title>padding</title><rect {}/>"#, rounded(rect));
    put!(out, r#"<path d="M{bottom_left}l{width:.1} -{height}"/></g>"#);
}

fn value_cell(out: &mut String, rect: Rect, value: &Value) {
    let read = class_if(value.is_read, "read");
    let written = class_if(value.is_written, "written");
    let faulty = class_if(value.is_faulty, "faulty");
    let action = value.writer.map(|write| does(&Action::Step(write.step))).unwrap_or_default();
    put!(out, r#"<g class="cell {read} {written} {faulty}" {action}>"#);

    put!(out, "<title>{} = {}", text(&value.name), value.shown);
    if let Some(write) = value.writer {
        put!(out, ", written by lane {} in step {}", write.lane, write.step);
    }
    let shape = rounded(rect);
    put!(out, "</title><rect {shape}/>");

    match &value.face {
        Face::Number { label, writer_at } => {
            put!(out, "<text {}>{}</text>", label.at.attributes(), label.text);
            if let Some(write) = value.writer {
                let warning = if value.is_faulty { "! " } else { "" };
                small_label(out, *writer_at, &format!("{warning}L{}", write.lane));
            }
        }
        Face::Heat(heat) => put!(out, r#"<rect class="heat" {shape} opacity="{heat:.2}"/>"#),
        Face::Continued => {}
    }
    if let Some(Label { at, text }) = &value.field_name {
        small_label(out, *at, text);
    }
    put!(out, "</g>");
}

fn small_label(out: &mut String, at: Point, label: &str) {
    put!(out, r#"<text class="writer" {}>{}</text>"#, at.attributes(), text(label));
}

fn lane_arrows(out: &mut String, lane: &LaneArrows) {
    let x = lane.x;
    let action = does(&Action::Lane(lane.lane));
    put!(out, r#"<g class="arrows {}">"#, class_if(lane.is_chosen, "chosen"));
    put!(out, r#"<text class="lane" x="{x:.1}" y="11" {action}>{}</text>"#, lane.lane);
    for &Arrow { end, writes } in &lane.arrows {
        // The curve leaves the lane and meets the cell upright.
        let above_end = Point { y: end.y - 18.0, ..end };
        let curve = format!("M{x:.1} 15C{x:.1} 34 {above_end} {end}");
        if writes {
            put!(out, r#"<path class="written" d="{curve}m-3 -5l3 5l3 -5"/>"#);
        } else {
            put!(out, r#"<path class="read" d="{curve}M{x:.1} 15m-3 5l3 -5l3 5"/>"#);
        }
    }
    put!(out, "</g>");
}
