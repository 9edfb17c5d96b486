//! Scale: time and bandwidth against size, on logarithmic axes.

use base::words;
use experiment::timing::{Target, Timing};
use protocol::markup::{prose, put, text};

/// One kernel on one target.
#[derive(Clone, Debug, Default)]
pub struct Series {
    pub kernel: String,
    pub target: Target,
    pub timings: Vec<Timing>,
    /// Why it has no larger sizes.
    pub ending: Option<String>,
}

/// One line of a plot. Its sign tells it apart without its colour.
struct Line<'a> {
    series: &'a Series,
    with_copies: bool,
    variant: usize,
}

impl Line<'_> {
    fn style(&self) -> usize {
        self.series.target as usize + usize::from(self.with_copies)
    }

    fn sign(&self) -> &'static str {
        ["■", "▲", "●", "○"][self.style()]
    }

    fn milliseconds(&self, timing: &Timing) -> f64 {
        if self.with_copies {
            timing.upload + timing.kernel + timing.read_back
        } else {
            timing.kernel
        }
        .max(1e-4)
    }
}

pub fn draw(all: &[Series]) -> String {
    if all.is_empty() {
        return r#"<p class="empty">Measure runs this kernel at growing sizes: on WebGPU, on SIMD128, and compiled one lane at a time.</p>"#.into();
    }
    let measured = all.iter().enumerate().filter(|(_, series)| !series.timings.is_empty());
    let lines = measured.flat_map(|(index, series)| {
        (0..=usize::from(series.target == Target::Gpu)).map(move |copies| Line {
            series,
            with_copies: copies > 0,
            variant: index / Target::ALL.len(),
        })
    });
    let (lines, mut out): (Vec<Line>, _) = (lines.collect(), String::new());
    let crossings = [false, true].map(|with_copies| crossing(&lines, with_copies));
    if !lines.is_empty() {
        put!(out, r#"<div class="plots">"#);
        plot(&mut out, "Milliseconds", &lines, crossings[1].or(crossings[0]), Line::milliseconds);
        plot(&mut out, "GB/s", &lines, None, |line, timing| {
            timing.bytes as f64 / line.milliseconds(timing) / 1e6
        });
        put!(out, r#"</div><p class="legend">"#);
        for line in &lines {
            let (copies, kernel) = (
                if line.with_copies { " with copies" } else { "" },
                if all.len() > Target::ALL.len() { &line.series.kernel } else { "" },
            );
            let stroke = format!(
                r#"<svg width="26" height="8" aria-hidden="true"><path class="variant-{}" d="M0 4h26"/></svg>"#,
                line.variant
            );
            put!(
                out,
                r#"<span><b class="series-{}">{} {stroke}</b> {}{copies} {}</span> "#,
                line.style(),
                line.sign(),
                line.series.target.title(),
                text(kernel)
            );
        }
        put!(out, "</p>");
    }
    if let Some(adapter) =
        all.iter().flat_map(|series| &series.timings).find_map(|timing| timing.adapter.as_ref())
    {
        let from = |size: Option<u32>| {
            size.map_or("at no size measured".into(), |size| {
                format!("from {} elements", words::grouped(size.into()))
            })
        };
        put!(
            out,
            "<p>WebGPU ({}) beats SIMD128 <strong>{}</strong>; with the copies to and from it, <strong>{}</strong>.</p>",
            text(adapter),
            from(crossings[0]),
            from(crossings[1])
        );
    }
    for series in all {
        series.ending.iter().for_each(|ending| {
            put!(
                out,
                "<p>{}, {}: {}</p>",
                series.target.title(),
                text(&series.kernel),
                prose(ending)
            )
        });
    }
    table(&mut out, all);
    out
}

/// The size from which the GPU stays ahead of SIMD128, for the last kernel.
fn crossing(lines: &[Line], with_copies: bool) -> Option<u32> {
    let find = |target, with_copies| {
        lines.iter().rfind(|line| line.series.target == target && line.with_copies == with_copies)
    };
    let (gpu, simd) = (find(Target::Gpu, with_copies)?, find(Target::Simd, false)?);
    let pairs = gpu.series.timings.iter().zip(&simd.series.timings).rev();
    Some(
        pairs
            .take_while(|(own, other)| gpu.milliseconds(own) < simd.milliseconds(other))
            .last()?
            .0
            .elements,
    )
}

fn plot<'a>(
    out: &mut String,
    title: &str,
    lines: &[Line<'a>],
    crossing: Option<u32>,
    value: impl Fn(&Line<'a>, &Timing) -> f64,
) {
    let points = |line: &Line<'a>| {
        line.series
            .timings
            .iter()
            .map(|timing| [f64::from(timing.elements), value(line, timing)].map(f64::log10))
            .collect::<Vec<_>>()
    };
    let [across, up] = [0, 1].map(|axis| {
        let values = || lines.iter().flat_map(points).map(move |point| point[axis]);
        let least = values().fold(f64::MAX, f64::min).floor();
        [least, (values().fold(least + 1.0, f64::max) - 0.02).ceil()]
    });
    let (x, y) = (
        |power: f64| 52.0 + (power - across[0]) / (across[1] - across[0]) * 300.0,
        |power: f64| 190.0 - (power - up[0]) / (up[1] - up[0]) * 164.0,
    );
    put!(
        out,
        r#"<svg role="img" aria-label="{title} against elements" viewBox="0 0 380 214"><text class="title" x="4" y="13">{title}</text>"#
    );
    for power in up[0] as i32..=up[1] as i32 {
        put!(
            out,
            r#"<path class="rule" d="M52 {0:.1}h300"/><text x="46" y="{0:.1}" dy="4" text-anchor="end">{1}</text>"#,
            y(power.into()),
            format!("1e{power}").parse::<f64>().unwrap_or(0.0)
        );
    }
    for power in across[0] as usize..=across[1] as usize {
        put!(
            out,
            r#"<text x="{:.1}" y="207" text-anchor="middle">{}{}</text>"#,
            x(power as f64),
            10u32.pow(power as u32 % 3),
            ["", "k", "M", "G"][(power / 3).min(3)]
        );
    }
    crossing.iter().for_each(|&size| put!(out, r#"<path class="crossing" d="M{0:.1} 20V190"/><text x="{0:.1}" y="14" text-anchor="end">GPU wins from here</text>"#, x(f64::from(size).log10())));
    for line in lines {
        let corners: Vec<[f64; 2]> = points(line).into_iter().map(|[a, b]| [x(a), y(b)]).collect();
        put!(
            out,
            r#"<g class="series-{}"><polyline class="variant-{}" points="{}"/>"#,
            line.style(),
            line.variant,
            corners.iter().map(|[x, y]| format!("{x:.1},{y:.1} ")).collect::<String>()
        );
        corners.iter().for_each(|[x, y]| {
            put!(
                out,
                r#"<text x="{x:.1}" y="{y:.1}" dy="4" text-anchor="middle">{}</text>"#,
                line.sign()
            )
        });
        put!(out, "</g>");
    }
    put!(out, "</svg>");
}

fn table(out: &mut String, all: &[Series]) {
    put!(out, "<table><caption>Medians after a warm-up, in milliseconds</caption><tr>");
    ["Kernel", "On", "Elements", "Upload", "Run", "Read-back", "GB/s", "Result"]
        .iter()
        .for_each(|title| put!(out, "<th>{title}</th>"));
    for (series, timing) in
        all.iter().flat_map(|series| series.timings.iter().map(move |timing| (series, timing)))
    {
        let Timing { upload, kernel, read_back, .. } = timing;
        put!(
            out,
            "</tr><tr><td>{}</td><td>{}</td><td>{}</td>",
            text(&series.kernel),
            series.target.title(),
            words::grouped(timing.elements.into())
        );
        put!(
            out,
            "<td>{upload:.2}</td><td>{kernel:.3}</td><td>{read_back:.2}</td><td>{:.2}</td><td>{}</td>",
            timing.bytes as f64 / kernel.max(1e-4) / 1e6,
            prose(&timing.check)
        );
    }
    put!(out, "</tr></table>");
}
