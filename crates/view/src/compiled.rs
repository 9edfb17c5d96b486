//! Compiled: the SIMD128 and WGSL that run, each line linked to the source.

use super::{Action, Pane, Picture, Scene};
use base::source::Span;
use engine::Listing;
use protocol::markup::{class_if, does, put, text};

const LINE_HEIGHT: f32 = 18.0;

/// The two listings stand side by side and scroll as one, so the shorter is drawn where the current statement is.
pub(super) fn draw(scene: &Scene, pane: &Pane) -> Picture {
    let (program, statement) =
        (scene.now.program, scene.detail.map(|detail| scene.now.kernel.site(detail.site).span));
    let [wasm, wgsl] = scene.session.listings();
    let is_current = |span: &Option<Span>| {
        span.zip(statement).is_some_and(|(span, statement)| statement.contains(span))
    };
    let start_of = |listing: &Listing| {
        listing
            .lines
            .iter()
            .position(|(_, span)| is_current(span))
            .map(|line| line.saturating_sub(4) as f32 * LINE_HEIGHT)
    };
    let top = start_of(wasm).filter(|_| pane.follows).unwrap_or(pane.scroll[1]);
    let rows = (pane.size[1] / LINE_HEIGHT) as usize;
    let extent = wasm.lines.len().max(wgsl.lines.len()) as f32 * LINE_HEIGHT + 48.0;
    let wgsl_top = if pane.follows { start_of(wgsl) } else { None }
        .unwrap_or(top / extent * wgsl.lines.len() as f32 * LINE_HEIGHT);
    let mut out = format!(
        r#"<div class="extent" style="height:{extent}px"><div class="compiled" style="height:{}px">"#,
        pane.size[1]
    );
    for (listing, top) in [
        (wasm, top),
        (wgsl, wgsl_top.min((wgsl.lines.len() + 3).saturating_sub(rows) as f32 * LINE_HEIGHT)),
    ] {
        put!(out, r#"<section tabindex="0"><h3>{}</h3>"#, listing.title);
        for (code, span) in listing.lines.iter().skip((top / LINE_HEIGHT) as usize).take(rows) {
            let line = span.map(|span| program.source.line(span));
            let (action, number) =
                line.map(|line| (does(&Action::Line(line)), line.to_string())).unwrap_or_default();
            put!(
                out,
                r#"<div class="{}" {action}><small>{number}</small>{}</div>"#,
                class_if(is_current(span), "current"),
                text(code)
            );
        }
        put!(out, "</section>");
    }
    let caption =
        "<p>The small numbers are lines of your source. Click one to go to its next step.</p>"
            .into();
    Picture {
        markup: out + "</div></div>",
        caption,
        scroll: Some([0.0, top]).filter(|_| top != pane.scroll[1]),
    }
}
