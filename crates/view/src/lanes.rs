//! Lanes: each variable, and each piece of the current statement, across the lanes.

use super::{Action, Picture, Scene, bits, fitted};
use ir::{Reg, Scalar};
use protocol::markup::{class_if, clipped, does, put, text};
use std::ops::Range;
use trace::{Detail, cells};

/// Wider workgroups are shown this many lanes at a time, or a whole subgroup.
const PAGE: u32 = 32;

struct Table<'a> {
    scene: &'a Scene<'a>,
    detail: &'a Detail,
    lanes: Range<u32>,
    /// The value that is open as bits.
    opened: Option<(Scalar, u64, Option<Reg>)>,
    /// The characters in the longest value, which all columns make room for.
    widest: usize,
    out: String,
}

pub(super) fn draw(scene: &Scene) -> Picture {
    let Some(detail) = scene.detail else {
        return Picture {
            markup: r#"<p class="empty">Take a step to see each lane's variables.</p>"#.into(),
            caption: strip(scene),
            scroll: None,
        };
    };
    let page = PAGE.max(scene.now.program.subgroup_size);
    let (count, first) = (scene.now.kernel.lanes(), scene.lane / page * page);
    let mut table = Table {
        scene,
        detail,
        lanes: first..count.min(first + page),
        opened: None,
        widest: 2,
        out: String::new(),
    };
    if count > page {
        put!(table.out, r#"<p class="pager">Lanes"#);
        for start in (0..count).step_by(page as usize) {
            put!(
                table.out,
                r#" <button aria-pressed="{}" {}>{start}–{}</button>"#,
                start == first,
                does(&Action::Lane(start)),
                count.min(start + page) - 1
            );
        }
        put!(table.out, "</p>");
    }
    let start = table.out.len();
    table.heading();
    table.masks();
    table.variables();
    table.pieces();
    table.out.insert_str(
        start,
        &format!(
            r#"<table class="lanes" aria-label="Values by lane" style="--widest:{}ch">"#,
            table.widest
        ),
    );
    put!(table.out, "</table>");
    let opened =
        table.opened.zip(scene.viewing.value.as_ref()).map(|((scalar, value, source), name)| {
            bits::draw(scene, detail, name, scalar, value, source)
        });
    Picture { markup: table.out, caption: opened.unwrap_or_else(|| strip(scene)), scroll: None }
}

impl Table<'_> {
    fn classes(&self, lane: u32, is_active: bool) -> String {
        let starts_subgroup = lane.is_multiple_of(self.scene.now.program.subgroup_size);
        format!(
            "{} {} {}",
            class_if(!is_active, "idle"),
            class_if(lane == self.scene.lane, "chosen"),
            class_if(starts_subgroup, "first")
        )
    }

    fn section(&mut self, title: &str) {
        put!(
            self.out,
            r#"<tr class="section"><th scope="rowgroup" colspan="{}"><span>{title}</span></th></tr>"#,
            self.lanes.len() + 1
        );
    }

    fn heading(&mut self) {
        let (width, word) = (
            self.scene.now.program.subgroup_size,
            self.scene.session.experiment.language.rules().subgroup_word,
        );
        put!(self.out, "<thead><tr><td></td>");
        for first in self.lanes.clone().step_by(width as usize) {
            put!(
                self.out,
                r#"<th class="subgroup" scope="colgroup" colspan="{}">{word} {}</th>"#,
                width.min(self.lanes.end - first),
                first / width
            );
        }
        if self.scene.now.kernel.lock_step {
            put!(self.out, r#"</tr><tr><th scope="row">four-wide register</th>"#);
            self.lanes.clone().step_by(4).for_each(|first| {
                put!(self.out, r#"<th class="subgroup" colspan="4">register {}</th>"#, first / 4)
            });
        }
        put!(self.out, r#"</tr><tr><th scope="row">lane</th>"#);
        for lane in self.lanes.clone() {
            put!(
                self.out,
                r#"<th scope="col" class="{}"><button {}>{lane}</button></th>"#,
                self.classes(lane, self.detail.active.contains(&lane)),
                does(&Action::Lane(lane))
            );
        }
        put!(self.out, "</tr></thead>");
    }

    fn masks(&mut self) {
        let source = &self.scene.now.program.source;
        let describe = |enclosure: &trace::Enclosure| match enclosure.truth {
            Some(truth) => {
                format!("{} {}", if truth { "if" } else { "if not" }, source.quote(enclosure.span))
            }
            None => format!("loop on line {}", source.line(enclosure.span)),
        };
        let runs = (0..self.scene.now.kernel.lanes())
            .map(|lane| self.detail.active.binary_search(&lane).is_ok())
            .collect();
        for (name, inside) in self
            .detail
            .enclosures
            .iter()
            .map(|it| (describe(it), &it.inside))
            .chain([("runs now".to_owned(), &runs)])
        {
            put!(
                self.out,
                r#"<tr class="mask"><th scope="row" title="{}">{}</th>"#,
                text(&name),
                text(&clipped(&name, 26))
            );
            for lane in self.lanes.clone() {
                put!(
                    self.out,
                    r#"<td class="{}">{}</td>"#,
                    self.classes(lane, inside[lane as usize]),
                    if inside[lane as usize] { "●" } else { "○" }
                );
            }
            put!(self.out, "</tr>");
        }
    }

    fn variables(&mut self) {
        self.section("Variables");
        for cell in cells(&self.scene.now, self.detail.site) {
            let source = self
                .detail
                .assigned
                .iter()
                .rfind(|(variable, _)| Some(*variable) == cell.register)
                .map(|(_, source)| *source);
            self.row(
                &format!("{}{}", cell.variable, cell.path),
                cell.scalar,
                &cell.lanes,
                &self.detail.active,
                source,
                true,
            );
        }
    }

    fn pieces(&mut self) {
        let (detail, source) = (self.detail, &self.scene.now.program.source);
        let is_variable = |name: &str| {
            detail.before.iter().any(|cell| {
                cell.variable == name || format!("{}{}", cell.variable, cell.path) == name
            })
        };
        let notes: Vec<_> =
            detail.notes.iter().filter(|note| !is_variable(&source.quote(note.span))).collect();
        if !notes.is_empty() {
            self.section("This statement, piece by piece");
        }
        for note in notes {
            for (index, &reg) in note.registers.iter().enumerate().take(4) {
                let component =
                    if note.registers.len() > 1 { format!(" [{index}]") } else { String::new() };
                self.row(
                    &(source.quote(note.span) + &component),
                    self.scene.now.kernel.ty(reg),
                    &detail.values[&reg],
                    &note.active,
                    Some(reg),
                    false,
                );
            }
        }
    }

    /// `source` is the register that the step computed it in. Idle lanes keep a variable's value, but have no other.
    fn row(
        &mut self,
        name: &str,
        scalar: Scalar,
        values: &[u64],
        active: &[u32],
        source: Option<Reg>,
        is_variable: bool,
    ) {
        let is_open = self.scene.viewing.value.as_deref() == Some(name);
        if is_open {
            self.opened = Some((
                scalar,
                values[self.scene.lane as usize],
                source.filter(|_| active.contains(&self.scene.lane)),
            ));
        }
        let opens = |lane| does(&Action::Value { name: name.to_owned(), lane });
        put!(
            self.out,
            r#"<tr class="{} {}"><th scope="row">"#,
            if is_variable { class_if(source.is_some(), "assigned") } else { "piece" },
            class_if(is_open, "open")
        );
        put!(
            self.out,
            r#"<button title="{}: {scalar}. Click for its bits." {}>{}</button></th>"#,
            text(name),
            opens(None),
            text(&clipped(name, 26))
        );
        let first = values[active[0] as usize];
        if values.len() > 1
            && if is_variable {
                values.iter().all(|&bits| bits == first)
            } else {
                active.len() > 1 && active.iter().all(|&lane| values[lane as usize] == first)
            }
        {
            let among = if is_variable || active.len() == values.len() {
                "every lane"
            } else {
                "every lane that runs"
            };
            return put!(
                self.out,
                r#"<td class="uniform first" colspan="{}" {}>{} <small>in {among}</small></td></tr>"#,
                self.lanes.len(),
                opens(None),
                self.scene.show(scalar, first)
            );
        }
        for lane in self.lanes.clone() {
            let (bits, is_active) = (values[lane as usize], active.binary_search(&lane).is_ok());
            let room = if scalar.is_float() {
                7
            } else if scalar == Scalar::Bool {
                1
            } else {
                70
            };
            let shown = if is_active || is_variable {
                fitted(self.scene.show(scalar, bits), scalar, bits, room)
            } else {
                "·".into()
            };
            self.widest = self.widest.max(shown.len());
            put!(
                self.out,
                r#"<td class="{}" {}>{shown}</td>"#,
                self.classes(lane, is_active),
                opens(Some(lane))
            );
        }
        put!(self.out, "</tr>");
    }
}

/// The whole run: time across, lanes down, filled where a lane was active.
fn strip(scene: &Scene) -> String {
    const MOST_COLUMNS: usize = 160;
    let (steps, mut out) = (&scene.session.trace.steps, String::new());
    let (count, bits) = (
        steps.len().min(MOST_COLUMNS),
        steps.iter().fold(1, |all, step| all | step.mask).ilog2() + 1,
    );
    put!(
        out,
        r#"<p class="aside">Which lanes ran when: time across, lanes down</p><svg class="strip" role="img" aria-label="Active lanes over the whole run" viewBox="0 0 {count} {bits}" preserveAspectRatio="none">"#
    );
    for column in 0..count {
        let range = column * steps.len() / count..(column + 1) * steps.len() / count;
        let is_current = range.contains(&(scene.viewing.step as usize).wrapping_sub(1));
        let mut mask =
            steps[if is_current { scene.viewing.step as usize - 1 } else { range.start }].mask;
        put!(
            out,
            r#"<g class="{}" {}><rect x="{column}" width="1" height="{bits}"/><path d=""#,
            class_if(is_current, "current"),
            does(&Action::Step(range.start as u32 + 1))
        );
        while mask != 0 {
            let (start, len) =
                (mask.trailing_zeros(), (mask >> mask.trailing_zeros()).trailing_ones());
            put!(out, "M{column} {start}h.86v{len}h-.86z");
            mask &= u64::MAX.checked_shl(start + len).unwrap_or(0);
        }
        put!(out, r#""/></g>"#);
    }
    out + "</svg>"
}
