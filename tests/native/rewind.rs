use crate::support::cases;
use engine::Session;
use engine::inputs;
use experiment::Experiment;
use std::hash::{BuildHasher, Hash};
use step::Machine;

fn fingerprint(machine: &Machine) -> u64 {
    fn hash(value: impl Hash) -> u64 {
        rustc_hash::FxBuildHasher.hash_one(value)
    }
    let group = machine.now().group;
    hash((
        &machine.buffers,
        &group.registers,
        &group.memories,
        &group.pcs,
        &group.active,
        group.index,
        group.launch,
    ))
}

#[test]
fn any_step_reached_in_any_order_has_the_state_of_the_straight_run() {
    let mut random = fastrand::Rng::with_seed(7);
    for case in cases().filter(|case| case.name.starts_with("wgsl/")) {
        let schedule = random.choice(crate::SCHEDULES).unwrap();
        let experiment = Experiment { schedule: Some(schedule), ..case.experiment };
        let Ok(Session { program, trace, .. }) = Session::open(&experiment, false) else {
            continue;
        };
        let mut machine = Machine::new(
            program.clone(),
            inputs(&experiment, &program).unwrap(),
            schedule,
            experiment.step_budget(),
        );
        let mut steps: Vec<u32> = (0..12).map(|_| random.u32(1..=trace.last_step())).collect();
        steps.sort_unstable();
        let straight = steps.into_iter().map(|step| {
            while machine.steps < step {
                machine.step(&mut ());
            }
            (step, fingerprint(&machine))
        });
        let mut straight: Vec<_> = straight.collect();
        random.shuffle(&mut straight);
        for (step, state) in straight {
            assert_eq!(fingerprint(&trace.visit(step).0), state, "{} at step {step}", case.name);
        }
    }
}
