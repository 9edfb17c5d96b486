use crate::support::case;
use crate::{cuda, kinds, small, step};
use experiment::Schedule;
use serde_json::json;

fn said(body: &str) -> String {
    let finding = step(&small(8, body)).findings.remove(0);
    let labels: Vec<&str> = finding.labels.iter().map(|label| label.text.as_str()).collect();
    format!("{} {} {}", finding.message, finding.help.unwrap_or_default(), labels.join(" "))
}

#[test]
fn compile_errors_give_the_cause_and_the_fix() {
    for (body, words) in [
        ("out[i] = -input[i];", "0u -"),
        ("out[i] = i & 1 | 2;", "arenthes"),
        ("let k = 1i; out[i] = i + k;", "u32("),
        ("out[i] = inptu[i];", "Did you mean `input`?"),
        ("out[i] = i – 1;", "long dash"),
        ("let half = i / 2; let low = half < 2; if low { workgroupBarrier(); }", "`half`"),
    ] {
        assert!(said(body).contains(words), "{body}: {}", said(body));
    }
}

#[test]
fn a_race_names_lanes_element_and_lines_once() {
    let report = step(&small(64, "tile[i] = input[i];\nout[i] = tile[63 - i];"));
    let [race] = &report.findings[..] else { panic!("{:?}", report.findings) };
    assert_eq!(race.lines, [4, 5]);
    assert_eq!(race.count, 64);
    for words in ["`tile[63]`", "ane 0", "ane 63"] {
        assert!(race.message.contains(words), "{}", race.message);
    }
    assert!(race.help.as_ref().unwrap().contains("barrier"));
}

#[test]
fn a_race_that_lock_step_hides_leads_with_a_schedule_that_goes_wrong() {
    let mut experiment = lanelab::cli::load("lessons/tree-sum/wgsl.json".as_ref()).unwrap();
    experiment.source = Some(experiment.text().replace("    workgroupBarrier();\n", ""));
    let replay = step(&experiment).replay.unwrap();
    let [wrong, right] = replay.schedules.unwrap();
    assert_ne!(wrong, Schedule::LockStep);
    assert_eq!(right, Schedule::LockStep);
    let [wrong_total, right_total] = replay.difference.unwrap().values;
    assert_ne!(wrong_total, "80");
    assert_eq!(right_total, "80");
}

#[test]
fn a_race_of_equal_values_says_that_no_schedule_differed() {
    let replay = step(&small(8, "out[0] = 1;")).replay.unwrap();
    assert!(replay.schedules.is_none() && replay.sentence().starts_with("None of the 9 schedules"));
}

#[test]
fn advice_is_given_without_being_an_error() {
    let mut tickets = small(8, "out[atomicAdd(&next, 1)] = input[i];");
    tickets.source = Some(format!("{} var<workgroup> next: atomic<u32>;", tickets.text()));
    for (experiment, advice) in [
        (small(8, "if i != 3 { out[i] = input[i]; }"), "unwritten-output"),
        (case("wgsl/dispatch-rounded-down-skips-tail").experiment, "launch-too-small"),
        (case("wgsl/vec3-array-fed-packed-floats").experiment, "stride-mismatch"),
        (tickets, "schedule-dependent"),
        (small(64, "out[i] = subgroupAdd(input[i]);"), "width-dependent"),
    ] {
        let report = step(&experiment);
        assert!(
            kinds(&report).contains(&advice.into()) && !report.has_errors(),
            "{advice}: {:?}",
            report.findings
        );
    }
}

#[test]
fn a_runaway_loop_names_the_lanes_still_in_it() {
    assert!(said("var k = i;\nwhile k != 0 { k -= 2; }\nout[i] = k;").contains("1, 3, 5 and 7"));
}

#[test]
fn cuda_orders_only_the_lanes_that_a_fence_or_a_mask_reaches() {
    let races = |body: &str, blocks: u32, threads: u32| {
        let source = format!(
            "__global__ void k(int *o) {{ int i = blockIdx.x * blockDim.x + threadIdx.x; {body} }}"
        );
        let fields = json!({
            "workgroups": [blocks],
            "workgroup_size": [threads],
            "args": { "o": { "i32": { "len": 8 } } },
        });
        kinds(&step(&cuda(&source, fields))).contains(&"data-race".into())
    };
    let hand_over = "if (i == 0) { o[0] = 1; __threadfence_block(); atomicExch(o + 1, 1); }
                     if (i == 1 && atomicAdd(o + 1, 0)) o[2] = o[0];";
    assert!(!races(hand_over, 1, 2));
    assert!(races(hand_over, 2, 1));
    let swap =
        |partner| format!("o[i] = i; __syncwarp(i < 2 ? 3 : 12); o[4 + i] = o[i ^ {partner}];");
    assert!(!races(&swap(1), 1, 4));
    assert!(races(&swap(2), 1, 4));
}
