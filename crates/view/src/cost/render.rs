//! Writes a layout as four sections of HTML.

use super::layout::{LINE_COUNTERS, Layout, Line, Total, Utilisation};
use super::this_step::{AccessCost, Sector, ThisStep, Traffic};
use base::words;
use protocol::markup::{class_if, does, prose, put, text};
use protocol::{Action, Picture};

pub(super) fn render(layout: &Layout) -> Picture {
    let mut out = String::from(r#"<div class="cost">"#);
    totals(&mut out, layout);
    put!(out, "<section><h3>This step</h3>");
    match &layout.this_step {
        Some(step) => this_step(&mut out, step),
        None => put!(out, "<p>Take a step to see what it costs.</p>"),
    }
    put!(out, "</section>");
    if layout.only_one.is_none() {
        utilisations(&mut out, &layout.utilisations);
    }
    lines(&mut out, &layout.lines);

    let caption = format!(
        "<p>Counted on a model of a GPU whose subgroups have {} lanes. These are not timings.</p>",
        layout.subgroup_size
    );
    Picture { markup: out + "</div>", caption, scroll: None }
}

fn totals(out: &mut String, layout: &Layout) {
    let pin = does(&Action::Pin(Some(layout.run.clone())));
    let scope = layout.only_one.map_or("all".to_owned(), |word| format!("this {word}"));
    put!(out, "<section><h3>In {scope} <button {pin}>Pin this run</button>");
    if layout.has_pinned {
        put!(out, " <button {}>Unpin</button>", does(&Action::Pin(None)));
    }
    put!(out, "</h3><table>");
    if layout.has_pinned {
        put!(out, "<tr><td></td>");
        for heading in ["Pinned", "Now", "Change"] {
            put!(out, r#"<th scope="col">{heading}</th>"#);
        }
        put!(out, "</tr>");
    }
    for &Total { name, meaning, now, pinned } in &layout.totals {
        put!(out, r#"<tr><th scope="row">{name}<small>{meaning}</small></th>"#);
        if let Some(pinned) = pinned {
            put!(out, "<td>{}</td>", words::grouped(pinned));
        }
        put!(out, "<td><strong>{}</strong></td>", words::grouped(now));
        if let Some(pinned) = pinned {
            put!(out, "<td>{:+}</td>", now as i64 - pinned as i64);
        }
        put!(out, "</tr>");
    }
    put!(out, "</table></section>");
}

fn this_step(out: &mut String, step: &ThisStep) {
    let all = step.slots.len();
    let busy = step.slots.iter().filter(|&&is_busy| is_busy).count();
    put!(out, "<p>{} {} ", words::capitalised(step.subgroup_word), step.subgroup);
    put!(out, "issues for {all} lanes, with {busy} of them at work.</p>");
    put!(out, r#"<div class="slots">"#);
    slots(out, &step.slots);
    put!(out, "</div>");
    for access in &step.accesses {
        access_cost(out, access);
    }
}

fn slots(out: &mut String, slots: &[bool]) {
    for &is_on in slots {
        put!(out, r#"<i class="{}"></i>"#, class_if(is_on, "on"));
    }
}

fn access_cost(out: &mut String, cost: &AccessCost) {
    let what = prose(&format!("It {} `{}`", cost.access.verb(), cost.memory_name));
    match &cost.traffic {
        Traffic::Queue { longest } => {
            let lanes = words::count(*longest, "lane");
            put!(out, "<p>{what}: the longest queue at one address has {lanes}.</p>");
        }
        Traffic::Sectors { count, shown } => {
            let sectors = words::count(*count, "sector");
            put!(out, "<p>{what} in {sectors}. Filled words are those that it needs.</p>");
            put!(out, r#"<div class="sectors">"#);
            for Sector { bytes, needed } in shown {
                let last = bytes.end - 1;
                put!(out, r#"<span class="slots" title="bytes {} to {last}">"#, bytes.start);
                slots(out, needed);
                put!(out, "</span>");
            }
            put!(out, "</div>");
        }
        Traffic::Banks { conflicts, words_by_bank } => {
            put!(out, "<p>{what} with {}. ", words::count(*conflicts, "bank conflict"));
            put!(out, "Each column is a bank, and each word in it a pass.</p>");
            put!(out, r#"<div class="banks">"#);
            for (bank, &words) in words_by_bank.iter().enumerate() {
                put!(out, r#"<span title="bank {bank}">{}</span>"#, "<i></i>".repeat(words));
            }
            put!(out, "</div>");
        }
    }
}

fn utilisations(out: &mut String, bars: &[Utilisation]) {
    put!(out, "<section><h3>Utilisation by width</h3>");
    if bars.is_empty() {
        put!(out, "<p>The run is too long to repeat at each width.</p>");
    }
    put!(out, r#"<div class="plot">"#);
    for &Utilisation { subgroup_size, percent, bar_height, is_own } in bars {
        let pointer = if is_own { " ◂" } else { "" };
        put!(out, r#"<div class="{}"><span>{percent:.0}%</span>"#, class_if(is_own, "own"));
        put!(out, r#"<i style="height:{bar_height:.0}px"></i>"#);
        put!(out, "<span>{subgroup_size} lanes{pointer}</span></div>");
    }
    put!(out, "</div></section>");
}

fn lines(out: &mut String, lines: &[Line]) {
    put!(out, r#"<section class="wide"><h3>By line</h3><table class="lines">"#);
    put!(out, r#"<tr><th scope="col">Line</th>"#);
    for counter in &LINE_COUNTERS {
        put!(out, r#"<th scope="col">{}</th>"#, counter.name);
    }
    put!(out, "</tr>");
    for line in lines {
        put!(out, r#"<tr class="{}"><th scope="row">"#, class_if(line.is_current, "current"));
        put!(out, "<button {}>{} ", does(&Action::Line(line.number)), line.number);
        put!(out, "<code>{}</code></button></th>", text(&line.code));
        for &count in &line.counts {
            match count {
                0 => put!(out, "<td></td>"),
                _ => put!(out, "<td>{}</td>", words::grouped(count)),
            }
        }
        put!(out, "</tr>");
    }
    put!(out, "</table></section>");
}
