//! What the page shows of a whole run.

use crate::geometry::stretches;
use base::words;
use engine::Session;
use protocol::Summary;
use trace::Step;

const MOST_BARS: usize = 120;
const MOST_PRINTED: usize = 200;

pub fn summary(session: &Session) -> Summary {
    let Session { experiment, program, checked, trace, .. } = session;
    let mut sites = program.kernels.iter().flat_map(|kernel| &kernel.sites);
    let digest = |outputs| engine::digest(experiment, program, outputs);
    Summary {
        steps: trace.last_step(),
        is_cut_short: trace.is_cut_short,
        schedule: experiment.schedule.unwrap_or_default(),
        replay: checked.replay.clone(),
        bars: bars(session),
        lines: checked.costs.by_line(program),
        has_calls: sites.any(|site| !site.calls.is_empty()),
        result: checked.outputs.as_ref().map(digest),
        launch: describe_launch(session),
        printed: checked.printed.iter().take(MOST_PRINTED).cloned().collect(),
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
