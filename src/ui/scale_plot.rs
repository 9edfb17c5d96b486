//! The Scale view's markup: time and bandwidth against size on logarithmic axes, the size from
//! which the GPU wins, and a table of all the timings.

use base::words;
use experiment::timing::{Target, Timing};
use protocol::markup::{prose, put, text};
use std::ops::RangeInclusive;

/// A clock may report no time at all, which has no logarithm and gives no bandwidth.
const LEAST_MILLISECONDS: f64 = 1e-4;

// The area within a plot's axes, in the units of its `viewBox`.
const LEFT: f64 = 52.0;
const BOTTOM: f64 = 190.0;
const WIDTH: f64 = 300.0;
const HEIGHT: f64 = 164.0;

/// One kernel on one target.
#[derive(Clone, Debug, Default)]
pub struct Series {
    pub kernel: String,
    /// Its position among the kernels, which chooses the dashes of its lines.
    pub kernel_index: usize,
    pub target: Target,
    /// Smallest first.
    pub timings: Vec<Timing>,
    /// Why it has no larger sizes.
    pub ending: Option<String>,
}

pub fn draw(all: &[Series]) -> String {
    let mut out = String::new();
    if all.is_empty() {
        let invitation = "Measure runs this kernel at growing sizes: on WebGPU, on SIMD128, and \
                          compiled one lane at a time.";
        put!(out, r#"<p class="empty">{invitation}</p>"#);
        return out;
    }

    let lines = lines_of(all);
    let gpu_wins_from = crossing(&lines, Stroke::Gpu);
    let gpu_with_copies_wins_from = crossing(&lines, Stroke::GpuWithCopies);
    if !lines.is_empty() {
        let marked = gpu_with_copies_wins_from.or(gpu_wins_from);
        put!(out, r#"<div class="plots">"#);
        Plot::new(Quantity::Time, &lines).draw(&mut out, marked);
        Plot::new(Quantity::Bandwidth, &lines).draw(&mut out, None);
        put!(out, "</div>");
        let names_kernels = all.iter().any(|series| series.kernel_index > 0);
        put_legend(&mut out, &lines, names_kernels);
    }

    let mut timings = all.iter().flat_map(|series| &series.timings);
    if let Some(adapter) = timings.find_map(|timing| timing.adapter.as_ref()) {
        let alone = from_size(gpu_wins_from);
        let with_copies = from_size(gpu_with_copies_wins_from);
        put!(out, "<p>WebGPU ({}) beats SIMD128 <strong>{alone}</strong>; ", text(adapter));
        put!(out, "with the copies to and from it, <strong>{with_copies}</strong>.</p>");
    }
    for series in all {
        if let Some(ending) = &series.ending {
            let target = series.target.title();
            put!(out, "<p>{target}, {}: {}</p>", text(&series.kernel), prose(ending));
        }
    }
    put_table(&mut out, all);
    out
}

/// What a line shows the time of.
#[derive(Clone, Copy, PartialEq)]
enum Stroke {
    OneLane,
    Simd,
    Gpu,
    /// With the upload and the read-back.
    GpuWithCopies,
}

impl Stroke {
    fn of(target: Target) -> &'static [Stroke] {
        match target {
            Target::OneLane => &[Stroke::OneLane],
            Target::Simd => &[Stroke::Simd],
            Target::Gpu => &[Stroke::Gpu, Stroke::GpuWithCopies],
        }
    }

    /// Gives it its colour.
    fn class(self) -> &'static str {
        match self {
            Stroke::OneLane => "series-0",
            Stroke::Simd => "series-1",
            Stroke::Gpu => "series-2",
            Stroke::GpuWithCopies => "series-3",
        }
    }

    /// Tells it apart without its colour.
    fn sign(self) -> &'static str {
        match self {
            Stroke::OneLane => "■",
            Stroke::Simd => "▲",
            Stroke::Gpu => "●",
            Stroke::GpuWithCopies => "○",
        }
    }

    fn milliseconds(self, timing: &Timing) -> f64 {
        let total = match self {
            Stroke::GpuWithCopies => timing.upload + timing.kernel + timing.read_back,
            Stroke::OneLane | Stroke::Simd | Stroke::Gpu => timing.kernel,
        };
        total.max(LEAST_MILLISECONDS)
    }
}

struct Line<'a> {
    series: &'a Series,
    stroke: Stroke,
}

fn lines_of(all: &[Series]) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    for series in all.iter().filter(|series| !series.timings.is_empty()) {
        for &stroke in Stroke::of(series.target) {
            lines.push(Line { series, stroke });
        }
    }
    lines
}

/// The size from which `gpu` stays ahead of SIMD128, for the last kernel.
fn crossing(lines: &[Line], gpu: Stroke) -> Option<u32> {
    let timings_of = |stroke: Stroke| {
        let line = lines.iter().rfind(|line| line.stroke == stroke)?;
        Some(&line.series.timings)
    };
    let mut wins_from = None;
    for (on_gpu, on_simd) in timings_of(gpu)?.iter().zip(timings_of(Stroke::Simd)?).rev() {
        if gpu.milliseconds(on_gpu) >= Stroke::Simd.milliseconds(on_simd) {
            break;
        }
        wins_from = Some(on_gpu.elements);
    }
    wins_from
}

fn from_size(size: Option<u32>) -> String {
    match size {
        Some(size) => format!("from {} elements", words::grouped(size.into())),
        None => "at no size measured".to_owned(),
    }
}

/// What a plot has on its upright axis.
#[derive(Clone, Copy)]
enum Quantity {
    Time,
    Bandwidth,
}

impl Quantity {
    fn title(self) -> &'static str {
        match self {
            Quantity::Time => "Milliseconds",
            Quantity::Bandwidth => "GB/s",
        }
    }

    /// The logarithms of a line's sizes and values.
    fn powers(self, line: &Line) -> Vec<Point> {
        let point = |timing: &Timing| {
            let milliseconds = line.stroke.milliseconds(timing);
            let value = match self {
                Quantity::Time => milliseconds,
                Quantity::Bandwidth => gigabytes_a_second(timing, milliseconds),
            };
            Point { x: f64::from(timing.elements).log10(), y: value.log10() }
        };
        line.series.timings.iter().map(point).collect()
    }
}

struct Point {
    x: f64,
    y: f64,
}

/// Runs between two whole powers of ten.
struct Axis {
    least: f64,
    most: f64,
}

impl Axis {
    fn covering(powers: impl Iterator<Item = f64> + Clone) -> Axis {
        /// A size that was rounded up to just over a power of ten does not start another decade.
        const OVERHANG: f64 = 0.02;
        let least = powers.clone().fold(f64::MAX, f64::min).floor();
        let most = (powers.fold(least + 1.0, f64::max) - OVERHANG).ceil();
        Axis { least, most }
    }

    /// How far along the axis `power` lies, from 0 to 1.
    fn share(&self, power: f64) -> f64 {
        (power - self.least) / (self.most - self.least)
    }

    fn ticks(&self) -> RangeInclusive<i32> {
        self.least as i32..=self.most as i32
    }
}

struct Plot<'a> {
    quantity: Quantity,
    lines: &'a [Line<'a>],
    across: Axis,
    up: Axis,
}

impl<'a> Plot<'a> {
    fn new(quantity: Quantity, lines: &'a [Line<'a>]) -> Plot<'a> {
        let points: Vec<Point> = lines.iter().flat_map(|line| quantity.powers(line)).collect();
        let across = Axis::covering(points.iter().map(|point| point.x));
        let up = Axis::covering(points.iter().map(|point| point.y));
        Plot { quantity, lines, across, up }
    }

    fn x(&self, power: f64) -> f64 {
        LEFT + self.across.share(power) * WIDTH
    }

    fn y(&self, power: f64) -> f64 {
        BOTTOM - self.up.share(power) * HEIGHT
    }

    fn draw(&self, out: &mut String, gpu_wins_from: Option<u32>) {
        let title = self.quantity.title();
        put!(out, r#"<svg role="img" aria-label="{title} against elements" "#);
        put!(out, r#"viewBox="0 0 380 214"><text class="title" x="4" y="13">{title}</text>"#);
        self.draw_axes(out);
        if let Some(size) = gpu_wins_from {
            let x = self.x(f64::from(size).log10());
            put!(out, r#"<path class="crossing" d="M{x:.1} 20V{BOTTOM}"/>"#);
            put!(out, r#"<text x="{x:.1}" y="14" text-anchor="end">GPU wins from here</text>"#);
        }
        for line in self.lines {
            self.draw_line(out, line);
        }
        put!(out, "</svg>");
    }

    fn draw_axes(&self, out: &mut String) {
        for power in self.up.ticks() {
            let y = self.y(power.into());
            // Parsing gives exactly 0.001, where `powi` may be a digit out.
            let value: f64 = format!("1e{power}").parse().unwrap_or(0.0);
            put!(out, r#"<path class="rule" d="M{LEFT} {y:.1}h{WIDTH}"/>"#);
            put!(out, r#"<text x="46" y="{y:.1}" dy="4" text-anchor="end">{value}</text>"#);
        }
        for power in self.across.ticks() {
            let x = self.x(power.into());
            let label = short_power_of_ten(power.unsigned_abs());
            put!(out, r#"<text x="{x:.1}" y="207" text-anchor="middle">{label}</text>"#);
        }
    }

    fn draw_line(&self, out: &mut String, line: &Line) {
        let place = |powers: Point| Point { x: self.x(powers.x), y: self.y(powers.y) };
        let corners: Vec<Point> = self.quantity.powers(line).into_iter().map(place).collect();
        put!(out, r#"<g class="{}">"#, line.stroke.class());
        put!(out, r#"<polyline class="variant-{}" points=""#, line.series.kernel_index);
        for Point { x, y } in &corners {
            put!(out, "{x:.1},{y:.1} ");
        }
        put!(out, r#""/>"#);
        let sign = line.stroke.sign();
        for Point { x, y } in &corners {
            put!(out, r#"<text x="{x:.1}" y="{y:.1}" dy="4" text-anchor="middle">{sign}</text>"#);
        }
        put!(out, "</g>");
    }
}

/// Such as "100k".
fn short_power_of_ten(power: u32) -> String {
    let suffix = match power / 3 {
        0 => "",
        1 => "k",
        2 => "M",
        _ => "G",
    };
    format!("{}{suffix}", 10u32.pow(power % 3))
}

fn put_legend(out: &mut String, lines: &[Line], names_kernels: bool) {
    put!(out, r#"<p class="legend">"#);
    for Line { series, stroke } in lines {
        put!(out, r#"<span><b class="{}">{} "#, stroke.class(), stroke.sign());
        put!(out, r#"<svg width="26" height="8" aria-hidden="true">"#);
        put!(out, r#"<path class="variant-{}" d="M0 4h26"/></svg></b> "#, series.kernel_index);
        let copies = if *stroke == Stroke::GpuWithCopies { " with copies" } else { "" };
        let kernel = if names_kernels { &series.kernel } else { "" };
        put!(out, "{}{copies} {}</span> ", series.target.title(), text(kernel));
    }
    put!(out, "</p>");
}

fn put_table(out: &mut String, all: &[Series]) {
    put!(out, "<table><caption>Medians after a warm-up, in milliseconds</caption><tr>");
    for title in ["Kernel", "On", "Elements", "Upload", "Run", "Read-back", "GB/s", "Result"] {
        put!(out, "<th>{title}</th>");
    }
    put!(out, "</tr>");
    for series in all {
        for timing in &series.timings {
            put!(out, "<tr><td>{}</td>", text(&series.kernel));
            put!(out, "<td>{}</td>", series.target.title());
            put!(out, "<td>{}</td>", words::grouped(timing.elements.into()));
            put!(out, "<td>{:.2}</td>", timing.upload);
            put!(out, "<td>{:.3}</td>", timing.kernel);
            put!(out, "<td>{:.2}</td>", timing.read_back);
            put!(out, "<td>{:.2}</td>", gigabytes_a_second(timing, timing.kernel));
            put!(out, "<td>{}</td></tr>", prose(&timing.check));
        }
    }
    put!(out, "</table>");
}

fn gigabytes_a_second(timing: &Timing, milliseconds: f64) -> f64 {
    timing.bytes as f64 / milliseconds.max(LEAST_MILLISECONDS) / 1e6
}
