//! Compiled: the SIMD128 and WGSL that run, each line linked to the source.
//!
//! The two listings stand side by side and scroll as one. The wasm sets the scroll position. The
//! WGSL is drawn at the current statement, or failing that as far through as the wasm is.

use crate::scene::Scene;
use base::source::Span;
use engine::Listing;
use protocol::markup::{class_if, does, put, text};
use protocol::{Action, Pane, Picture};

const LINE_HEIGHT: f32 = 18.0;
const HEADING_HEIGHT: f32 = 48.0;
/// The heading's height in whole lines.
const HEADING_LINES: usize = 3;
/// How many lines are shown above the current statement.
const LINES_OF_CONTEXT: usize = 4;

const CAPTION: &str =
    "<p>The small numbers are lines of your source. Click one to go to its next step.</p>";

pub(crate) fn draw(scene: &Scene, pane: &Pane) -> Picture {
    let layout = lay_out(scene, pane);
    let [_, old_top] = pane.scroll;
    Picture {
        markup: render(&layout),
        caption: CAPTION.to_owned(),
        scroll: (layout.top != old_top).then_some([0.0, layout.top]),
    }
}

struct Layout<'a> {
    /// The height of all that can be scrolled through.
    extent: f32,
    height: f32,
    top: f32,
    columns: [Column<'a>; 2],
}

struct Column<'a> {
    title: &'a str,
    lines: Vec<Line<'a>>,
}

struct Line<'a> {
    code: &'a str,
    source_line: Option<u32>,
    is_current: bool,
}

fn lay_out<'a>(scene: &Scene<'a>, pane: &Pane) -> Layout<'a> {
    let [wasm, wgsl] = scene.session.listings();
    let [_, height] = pane.size;
    let [_, scrolled_to] = pane.scroll;
    let visible_lines = (height / LINE_HEIGHT) as usize;
    let extent = wasm.lines.len().max(wgsl.lines.len()) as f32 * LINE_HEIGHT + HEADING_HEIGHT;

    let followed_top = |listing| if pane.follows { top_of_statement(scene, listing) } else { None };
    let top = followed_top(wasm).unwrap_or(scrolled_to);
    let in_proportion = top / extent * wgsl.lines.len() as f32 * LINE_HEIGHT;
    let last_page = (wgsl.lines.len() + HEADING_LINES).saturating_sub(visible_lines);
    let wgsl_top = followed_top(wgsl).unwrap_or(in_proportion).min(last_page as f32 * LINE_HEIGHT);

    let columns =
        [column(scene, wasm, top, visible_lines), column(scene, wgsl, wgsl_top, visible_lines)];
    Layout { extent, height, top, columns }
}

fn is_current(scene: &Scene, span: Option<Span>) -> bool {
    match (scene.statement(), span) {
        (Some(statement), Some(span)) => statement.contains(span),
        _ => false,
    }
}

fn top_of_statement(scene: &Scene, listing: &Listing) -> Option<f32> {
    let first_line = listing.lines.iter().position(|(_, span)| is_current(scene, *span))?;
    Some(first_line.saturating_sub(LINES_OF_CONTEXT) as f32 * LINE_HEIGHT)
}

fn column<'a>(scene: &Scene, listing: &'a Listing, top: f32, line_count: usize) -> Column<'a> {
    let first_line = (top / LINE_HEIGHT) as usize;
    let mut lines = vec![];
    for (code, span) in listing.lines.iter().skip(first_line).take(line_count) {
        lines.push(Line {
            code,
            source_line: span.map(|span| scene.source().line(span)),
            is_current: is_current(scene, *span),
        });
    }
    Column { title: &listing.title, lines }
}

fn render(layout: &Layout) -> String {
    let mut out = String::new();
    put!(out, r#"<div class="extent" style="height:{}px">"#, layout.extent);
    put!(out, r#"<div class="compiled" style="height:{}px">"#, layout.height);
    for column in &layout.columns {
        put!(out, r#"<section tabindex="0"><h3>{}</h3>"#, column.title);
        for line in &column.lines {
            put!(out, r#"<div class="{}" "#, class_if(line.is_current, "current"));
            match line.source_line {
                Some(number) => put!(out, "{}><small>{number}", does(&Action::Line(number))),
                None => put!(out, "><small>"),
            }
            put!(out, "</small>{}</div>", text(line.code));
        }
        put!(out, "</section>");
    }
    out + "</div></div>"
}

#[cfg(test)]
mod tests {
    use super::{LINES_OF_CONTEXT, lay_out};
    use crate::testing::{at_step, look, pane, run};
    use protocol::Pane;

    #[test]
    fn both_listings_follow_the_statement() {
        let session = run("tile[i] = input[i];\nout[i] = tile[i] * 3;");
        let pane = Pane { follows: true, ..pane(800.0, 180.0) };
        look(&session, &at_step(2), |scene| {
            let [wasm, wgsl] = lay_out(scene, &pane).columns;
            assert_eq!(wasm.lines.len(), 10);
            assert_eq!(wasm.lines.iter().position(|line| line.is_current), Some(LINES_OF_CONTEXT));
            assert!(wgsl.lines.iter().any(|line| line.is_current && line.source_line == Some(3)));
        });
    }
}
