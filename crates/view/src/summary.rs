//! What the page shows of a whole run.

use engine::Session;
use protocol::Summary;
use trace::Step;

pub fn summary(session: &Session) -> Summary {
    const MOST_BARS: usize = 120;
    let (steps, program) = (&session.trace.steps, &session.program);
    let share = |step: &Step| f32::from(step.active) / program.kernel(step.kernel).lanes() as f32;
    let count = steps.len().min(MOST_BARS);
    let stretches =
        (0..count).map(|bar| &steps[bar * steps.len() / count..(bar + 1) * steps.len() / count]);
    let launches = session.experiment.dispatches().unwrap_or_default();
    let launch = match (&launches[..], program.device_kernels().next()) {
        _ if !session.experiment.language.has_grid() => "launched by the source".into(),
        ([only], Some((_, kernel))) => {
            format!(
                "{} × {}",
                base::words::count(
                    only.workgroups.iter().map(|&axis| u64::from(axis)).product::<u64>(),
                    "workgroup"
                ),
                base::words::count(kernel.lanes(), "lane")
            )
        }
        _ => format!("{} launches", launches.len()),
    };
    Summary {
        steps: session.trace.last_step(),
        is_cut_short: session.trace.is_cut_short,
        schedule: session.experiment.schedule.unwrap_or_default(),
        replay: session.checked.replay.clone(),
        bars: stretches
            .map(|steps| {
                (
                    steps.iter().map(share).sum::<f32>() / steps.len() as f32,
                    steps.iter().all(|step| step.has_barrier),
                )
            })
            .collect(),
        lines: session.checked.costs.by_line(program),
        has_calls: program
            .kernels
            .iter()
            .flat_map(|kernel| &kernel.sites)
            .any(|site| !site.calls.is_empty()),
        result: session
            .checked
            .outputs
            .as_ref()
            .map(|outputs| engine::digest(&session.experiment, program, outputs)),
        launch,
        printed: session.checked.printed.iter().take(200).cloned().collect(),
    }
}
