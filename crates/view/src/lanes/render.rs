//! Writes a layout as an HTML table.

use super::layout::{Column, Layout, Mask, REGISTER_WIDTH, Role, Row, Subgroup, Values};
use protocol::Action;
use protocol::markup::{class_if, clipped, does, put, text};

const LONGEST_NAME: usize = 26;

pub(super) fn render(layout: &Layout) -> String {
    let mut markup = String::new();
    let out = &mut markup;
    if layout.pages.len() > 1 {
        pager(out, layout);
    }
    let widest = layout.widest();
    put!(out, r#"<table class="lanes" aria-label="Values by lane" style="--widest:{widest}ch">"#);
    heading(out, layout);
    for mask in &layout.masks {
        mask_row(out, mask, &layout.columns);
    }
    section(out, "Variables", &layout.variables, &layout.columns);
    if !layout.pieces.is_empty() {
        section(out, "This statement, piece by piece", &layout.pieces, &layout.columns);
    }
    markup + "</table>"
}

fn pager(out: &mut String, layout: &Layout) {
    put!(out, r#"<p class="pager">Lanes"#);
    for page in &layout.pages {
        let is_shown = page.start == layout.columns[0].lane;
        put!(out, r#" <button aria-pressed="{is_shown}" {}>"#, does(&Action::Lane(page.start)));
        put!(out, "{}–{}</button>", page.start, page.end - 1);
    }
    put!(out, "</p>");
}

fn heading(out: &mut String, layout: &Layout) {
    put!(out, "<thead><tr><td></td>");
    for Subgroup { number, column_count } in &layout.subgroups {
        put!(out, r#"<th class="subgroup" scope="colgroup" colspan="{column_count}">"#);
        put!(out, "{} {number}</th>", layout.subgroup_word);
    }
    if let Some(registers) = layout.registers.clone() {
        put!(out, r#"</tr><tr><th scope="row">four-wide register</th>"#);
        for number in registers {
            put!(out, r#"<th class="subgroup" colspan="{REGISTER_WIDTH}">register {number}</th>"#);
        }
    }
    put!(out, r#"</tr><tr><th scope="row">lane</th>"#);
    for column in &layout.columns {
        put!(out, r#"<th scope="col" class="{}">"#, classes(column, column.is_active));
        put!(out, "<button {}>{}</button></th>", does(&Action::Lane(column.lane)), column.lane);
    }
    put!(out, "</tr></thead>");
}

fn classes(column: &Column, is_active: bool) -> String {
    let idle = class_if(!is_active, "idle");
    let chosen = class_if(column.is_chosen, "chosen");
    let first = class_if(column.starts_subgroup, "first");
    format!("{idle} {chosen} {first}")
}

fn mask_row(out: &mut String, mask: &Mask, columns: &[Column]) {
    put!(out, r#"<tr class="mask"><th scope="row" title="{}">"#, text(&mask.name));
    put!(out, "{}</th>", text(&clipped(&mask.name, LONGEST_NAME)));
    for (column, &is_inside) in columns.iter().zip(&mask.inside) {
        let sign = if is_inside { "●" } else { "○" };
        put!(out, r#"<td class="{}">{sign}</td>"#, classes(column, is_inside));
    }
    put!(out, "</tr>");
}

fn section(out: &mut String, title: &str, rows: &[Row], columns: &[Column]) {
    put!(out, r#"<tr class="section"><th scope="rowgroup" colspan="{}">"#, columns.len() + 1);
    put!(out, "<span>{title}</span></th></tr>");
    for row in rows {
        value_row(out, row, columns);
    }
}

fn value_row(out: &mut String, row: &Row, columns: &[Column]) {
    let opens = |lane| does(&Action::Value { name: row.name.clone(), lane });
    let role = match row.role {
        Role::Variable => "",
        Role::Assigned => "assigned",
        Role::Piece => "piece",
    };
    put!(out, r#"<tr class="{role} {}"><th scope="row">"#, class_if(row.is_open, "open"));
    put!(out, r#"<button title="{}: {}. Click for its bits." "#, text(&row.name), row.scalar);
    put!(out, "{}>{}</button></th>", opens(None), text(&clipped(&row.name, LONGEST_NAME)));
    match &row.values {
        Values::Uniform { shown, every_lane_has_it } => {
            let among = if *every_lane_has_it { "every lane" } else { "every lane that runs" };
            put!(out, r#"<td class="uniform first" colspan="{}" {}>"#, columns.len(), opens(None));
            put!(out, "{shown} <small>in {among}</small></td>");
        }
        Values::Varying(values) => {
            for (column, value) in columns.iter().zip(values) {
                let classes = classes(column, value.is_active);
                let action = opens(Some(column.lane));
                put!(out, r#"<td class="{classes}" {action}>{}</td>"#, value.shown);
            }
        }
    }
    put!(out, "</tr>");
}
