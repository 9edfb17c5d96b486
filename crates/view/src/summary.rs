//! What the page shows of a whole run.

use crate::console::console;
use crate::geometry::stretches;
use crate::strip::strip;
use base::words;
use engine::{OpenRun, Session, Whole};
use protocol::Summary;
use trace::Step;

const MOST_BARS: usize = 120;
const MOST_PRINTED: usize = 200;

pub fn summary(run: &OpenRun) -> Summary {
    let mut summary = run.session().map(of_session).unwrap_or_default();
    summary.strip = strip(run);
    match &run.whole {
        Whole::Experiment { session, .. } => {
            summary.result = session.digest();
            summary.launch = describe_launch(session);
        }
        Whole::Program(program) => {
            let report = program.report();
            summary.result = Some(report.last_lines());
            summary.console = Some(console(&program.output, &report));
        }
    }
    summary
}

fn of_session(session: &Session) -> Summary {
    let Session { experiment, program, checked, trace, .. } = session;
    let mut sites = program.kernels.iter().flat_map(|kernel| &kernel.sites);
    Summary {
        steps: trace.last_step(),
        is_cut_short: trace.is_cut_short,
        schedule: experiment.schedule.unwrap_or_default(),
        replay: checked.replay.clone(),
        bars: bars(session),
        lines: checked.costs.by_line(program),
        has_calls: sites.any(|site| !site.calls.is_empty()),
        printed: checked.printed.iter().take(MOST_PRINTED).cloned().collect(),
        ..Summary::default()
    }
}

/// For each stretch of the timeline: the share of lanes active, and whether it is a barrier.
fn bars(session: &Session) -> Vec<(f32, bool)> {
    let share_active = |step: &Step| {
        let lanes = session.program.kernel(step.kernel).lanes();
        f32::from(step.active) / lanes as f32
    };
    let mut bars = vec![];
    for stretch in stretches(session.trace.steps.len(), MOST_BARS) {
        let steps = &session.trace.steps[stretch];
        let mean_share = steps.iter().map(share_active).sum::<f32>() / steps.len() as f32;
        let is_barrier = steps.iter().all(|step| step.has_barrier);
        bars.push((mean_share, is_barrier));
    }
    bars
}

fn describe_launch(session: &Session) -> String {
    if !session.experiment.language.has_grid() {
        return "launched by the source".to_owned();
    }
    let launches = session.experiment.dispatches().unwrap_or_default();
    if let [only] = &launches[..]
        && let Some((_, kernel)) = session.program.device_kernels().next()
    {
        let workgroups: u64 = only.workgroups.iter().map(|&axis| u64::from(axis)).product();
        let workgroups = words::count(workgroups, "workgroup");
        let lanes = words::count(kernel.lanes(), "lane");
        return format!("{workgroups} × {lanes}");
    }
    format!("{} launches", launches.len())
}
