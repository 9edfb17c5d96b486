//! Cost: what the run would cost on a model GPU, in all, by line and for the current step.

use super::{Action, Picture, Pinned, Scene};
use base::words;
use check::{Access, Cost, bank_passes, sectors};
use ir::Space;
use protocol::markup::{class_if, clipped, does, prose, put, text};

/// Each counter's name, what it counts, and how to read it.
type Counter = (&'static str, &'static str, fn(&Cost) -> u64);
const COUNTERS: [Counter; 7] = [
    ("Warp instructions", "operations issued by a subgroup with any lane active", |cost| {
        cost.warp_instructions
    }),
    ("Utilisation %", "the share of lanes active in those", |cost| {
        (cost.utilisation * 100.0).round() as u64
    }),
    ("Divergent branches", "times that a subgroup's lanes went both ways", |cost| {
        cost.divergent_branches
    }),
    ("Barriers", "times that a workgroup waited for all its lanes", |cost| cost.barriers),
    ("Atomic contention", "atomics queued behind another lane's on one address", |cost| {
        cost.atomic_contention
    }),
    ("Global sectors", "32-byte pieces of buffers that each access touched", |cost| {
        cost.global_sectors
    }),
    ("Bank conflicts", "extra passes through 32 banks of shared memory", |cost| {
        cost.bank_conflicts
    }),
];

pub(super) fn draw(scene: &Scene) -> Picture {
    let mut out = String::from(r#"<div class="cost">"#);
    totals(scene, &mut out);
    this_step(scene, &mut out);
    widths(scene, &mut out);
    lines(scene, &mut out);
    let caption = format!(
        "<p>Counted on a model of a GPU whose subgroups have {} lanes. These are not timings.</p>",
        scene.now.program.subgroup_size
    );
    Picture { markup: out + "</div>", caption, scroll: None }
}

fn totals(scene: &Scene, out: &mut String) {
    let (session, pinned) = (scene.session, scene.viewing.pinned.as_ref());
    let own = Pinned {
        cost: session.checked.costs.total(&session.program),
        work: session.trace.flow.work,
        depth: session.trace.flow.depth,
    };
    put!(
        out,
        "<section><h3>In all <button {}>Pin this run</button>",
        does(&Action::Pin(Some(own.clone())))
    );
    pinned.inspect(|_| put!(out, " <button {}>Unpin</button>", does(&Action::Pin(None))));
    put!(
        out,
        "</h3><table>{}",
        class_if(
            pinned.is_some(),
            r#"<tr><td></td><th scope="col">Pinned</th><th scope="col">Now</th><th scope="col">Change</th></tr>"#
        )
    );
    let mut row = |name: &str, meaning: &str, read: &dyn Fn(&Pinned) -> u64| {
        put!(out, r#"<tr><th scope="row">{name}<small>{meaning}</small></th>"#);
        pinned.inspect(|pinned| put!(out, "<td>{}</td>", words::grouped(read(pinned))));
        put!(out, "<td><strong>{}</strong></td>", words::grouped(read(&own)));
        pinned
            .inspect(|pinned| put!(out, "<td>{:+}</td>", read(&own) as i64 - read(pinned) as i64));
        put!(out, "</tr>");
    };
    COUNTERS.iter().for_each(|(name, meaning, read)| row(name, meaning, &|run| read(&run.cost)));
    row("Global accesses", "loads and stores of buffers, by a subgroup", &|run| {
        run.cost.global_accesses
    });
    row("Work", "operations on data", &|run| run.work.into());
    row("Depth", "their longest chain", &|run| run.depth.into());
    put!(out, "</table></section>");
}

/// The lanes of the selected lane's subgroup, and the sectors or banks that each of its accesses touches.
fn this_step(scene: &Scene, out: &mut String) {
    put!(out, "<section><h3>This step</h3>");
    let Some(detail) = scene.detail else {
        return put!(out, "<p>Take a step to see what it costs.</p></section>");
    };
    let (width, word) =
        (scene.now.program.subgroup_size, scene.session.experiment.language.rules().subgroup_word);
    let lane = if detail.active.contains(&scene.lane) { scene.lane } else { detail.active[0] };
    let lanes = lane / width * width..(lane / width + 1) * width;
    let active = lanes.clone().filter(|lane| detail.active.contains(lane)).count();
    put!(
        out,
        r#"<p>{} {} issues for {width} lanes, with {active} of them at work.</p><div class="slots">"#,
        words::capitalised(word),
        lane / width
    );
    lanes.clone().for_each(|lane| {
        put!(out, r#"<i class="{}"></i>"#, class_if(detail.active.contains(&lane), "on"))
    });
    put!(out, "</div>");
    for access in detail.accesses.iter().take(6) {
        let memory = scene.now.program.memory(access.memory);
        let offsets: Vec<u32> = access
            .lanes
            .iter()
            .filter(|(lane, _, is_inside)| *is_inside && lanes.contains(lane))
            .map(|(_, offset, _)| *offset)
            .collect();
        let (what, mut pieces) = (format!("It {} `{}`", access.access.verb(), memory.name), vec![]);
        match (memory.space, access.access) {
            (Space::Private, _) => {}
            _ if offsets.is_empty() => {}
            (_, Access::Atomic | Access::AtomicRead) => {
                let longest = offsets
                    .iter()
                    .map(|offset| offsets.iter().filter(|other| *other == offset).count())
                    .max()
                    .unwrap_or(0);
                put!(
                    out,
                    "<p>{}: the longest queue at one address has {}.</p>",
                    prose(&what),
                    words::count(longest, "lane")
                );
            }
            (Space::Buffer, _) => {
                let touched = sectors(&offsets, access.bytes, &mut pieces);
                put!(
                    out,
                    r#"<p>{} in {}. Filled words are those that it needs.</p><div class="sectors">"#,
                    prose(&what),
                    words::count(touched.len(), "sector")
                );
                for sector in touched.iter().take(64) {
                    let is_needed = |word: u32| {
                        offsets.iter().any(|&offset| {
                            offset < word * 4 + 4 && word * 4 < offset + access.bytes
                        })
                    };
                    put!(
                        out,
                        r#"<span class="slots" title="bytes {} to {}">"#,
                        sector * 32,
                        sector * 32 + 31
                    );
                    (sector * 8..sector * 8 + 8).for_each(|word| {
                        put!(out, r#"<i class="{}"></i>"#, class_if(is_needed(word), "on"))
                    });
                    put!(out, "</span>");
                }
                put!(out, "</div>");
            }
            (Space::Workgroup, _) => {
                let (passes, fewest) = bank_passes(&offsets, access.bytes, &mut pieces);
                put!(
                    out,
                    r#"<p>{} with {}. Each column is a bank, and each word in it a pass.</p><div class="banks">"#,
                    prose(&what),
                    words::count(passes - fewest, "bank conflict")
                );
                for bank in 0..32 {
                    put!(
                        out,
                        r#"<span title="bank {bank}">{}</span>"#,
                        "<i></i>".repeat(pieces.iter().filter(|&&word| word % 32 == bank).count())
                    );
                }
                put!(out, "</div>");
            }
        }
    }
    put!(out, "</section>");
}

fn widths(scene: &Scene, out: &mut String) {
    let session = scene.session;
    let points = session.utilisations();
    let is_short = !points.is_empty();
    put!(
        out,
        r#"<section><h3>Utilisation by width</h3>{}<div class="plot">"#,
        class_if(!is_short, "<p>The run is too long to repeat at each width.</p>")
    );
    for (width, share) in points {
        let (percent, is_own) = (share * 100.0, *width == session.program.subgroup_size);
        put!(
            out,
            r#"<div class="{}"><span>{percent:.0}%</span><i style="height:{:.0}px"></i><span>{width} lanes{}</span></div>"#,
            class_if(is_own, "own"),
            share * 90.0,
            class_if(is_own, " ◂")
        );
    }
    put!(out, "</div></section>");
}

fn lines(scene: &Scene, out: &mut String) {
    let (program, current) =
        (scene.now.program, scene.detail.map(|detail| scene.now.kernel.site(detail.site).span));
    put!(
        out,
        r#"<section class="wide"><h3>By line</h3><table class="lines"><tr><th scope="col">Line</th>"#
    );
    COUNTERS.iter().for_each(|(name, ..)| put!(out, r#"<th scope="col">{name}</th>"#));
    let texts: Vec<&str> = program.source.text().lines().collect();
    for (line, cost) in scene.session.checked.costs.by_line(program) {
        let is_current = current.is_some_and(|span| program.source.line(span) == line);
        let code = clipped(texts.get(line as usize - 1).unwrap_or(&"").trim(), 34);
        put!(
            out,
            r#"</tr><tr class="{}"><th scope="row"><button {}>{line} <code>{}</code></button></th>"#,
            class_if(is_current, "current"),
            does(&Action::Line(line)),
            text(&code)
        );
        COUNTERS.iter().for_each(|(_, _, read)| {
            put!(
                out,
                "<td>{}</td>",
                Some(read(&cost))
                    .filter(|&count| count > 0)
                    .map(words::grouped)
                    .unwrap_or_default()
            )
        });
    }
    put!(out, "</tr></table></section>");
}
