//! Who runs the step, and why the others wait.

use super::is_host;
use crate::scene::Scene;
use base::words;
use protocol::markup::{clipped, put};
use trace::{Detail, Wait, Waiting};

const LONGEST_CONDITION: usize = 48;
const MOST_REASONS: usize = 3;

/// Such as "Lanes 0–3 run; 4 wait, as `i < 4` is false."
pub(super) fn who_runs(scene: &Scene, detail: &Detail) -> String {
    let count = detail.active.len();
    let who = if is_host(scene) {
        "The host".to_owned()
    } else if count == scene.now.kernel.lanes() as usize && count > 1 {
        format!("All {count} lanes")
    } else {
        words::capitalised(&words::lanes(&detail.active))
    };

    let others_are_at_barrier = detail.waits.iter().all(|idle| idle.reason == Wait::AtBarrier);
    if detail.has_barrier && others_are_at_barrier {
        return format!(
            "{who} {} the barrier. \
             Every lane is here, so all go on, and see what was written before it.",
            agree(count, "reaches", "reach")
        );
    }

    let mut sentence = if detail.has_barrier {
        format!("{who} {} at the barrier", agree(count, "stops", "stop"))
    } else if let Some(true_in) = &detail.decision {
        format!("{who} {} {}", agree(count, "tests", "test"), decision(scene, detail, true_in))
    } else {
        format!("{who} {}", agree(count, "runs", "run"))
    };
    for waiting in detail.waits.iter().take(MOST_REASONS) {
        put!(sentence, "; {}", why_idle(scene, waiting));
    }
    sentence + "."
}

/// Such as "`i < 4`: true for lanes 0–3".
fn decision(scene: &Scene, detail: &Detail, true_in: &[u32]) -> String {
    let site = scene.now.kernel.site(detail.site);
    let condition = match &site.expansion {
        Some(expansion) => expansion.to_string(),
        None => scene.source().quote(site.span),
    };
    let outcome = if true_in.is_empty() {
        "false".to_owned()
    } else if true_in.len() == detail.active.len() {
        "true".to_owned()
    } else {
        format!("true for {}", words::lanes(true_in))
    };
    format!("`{}`: {outcome}", clipped(&condition, LONGEST_CONDITION))
}

fn why_idle(scene: &Scene, waiting: &Waiting) -> String {
    let count = waiting.lanes.len();
    let wait = agree(count, "waits", "wait");
    match waiting.reason {
        Wait::Because { condition, truth } => {
            let condition = clipped(&scene.source().quote(condition), LONGEST_CONDITION);
            format!("{count} {wait}, as `{condition}` is {truth}")
        }
        Wait::AtBarrier => format!("{count} {wait} at a barrier"),
        Wait::Done => format!("{count} {} finished", agree(count, "has", "have")),
        Wait::Turn => format!("{count} {wait} for {} turn", agree(count, "its", "their")),
    }
}

fn agree(count: usize, singular: &'static str, plural: &'static str) -> &'static str {
    if count == 1 { singular } else { plural }
}
