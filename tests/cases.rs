//! A named test for each case in `tests/cases` and each program in `tests/programs`, on each back
//! end and in the views.
//!
//! `cargo test --test cases cuda/tiled` runs those whose names hold that. `UPDATE_EXPECT=1` writes
//! the snapshots anew.

#[cfg(not(target_arch = "wasm32"))]
#[path = "support/case.rs"]
mod case;
#[cfg(not(target_arch = "wasm32"))]
#[path = "support/program.rs"]
mod program;

#[cfg(target_arch = "wasm32")]
fn main() {}

#[cfg(not(target_arch = "wasm32"))]
fn main() {
    native::main();
}

#[cfg(not(target_arch = "wasm32"))]
mod native {
    use crate::case::{Case, case, names};
    use crate::program::{self, Program, program};
    use engine::{Backend, Engine, Options, Session};
    use libtest_mimic::{Arguments, Trial};
    use protocol::{Pane, View, Viewing};
    use std::cell::RefCell;

    thread_local! {
        /// Finding an adapter takes longer than most cases.
        static ENGINE: RefCell<Engine> = RefCell::new(Engine::new(|| 0.0));
    }

    pub fn main() {
        let mut trials = vec![];
        for name in names() {
            let mut add = |what: &str, check: fn(&Case)| {
                let run = move || {
                    check(&case(name));
                    Ok(())
                };
                trials.push(Trial::test(format!("{name}::{what}"), run));
            };
            add("step", on_the_stepper);
            let expected = case(name).expected;
            if !expected.needs_the_stepper() {
                add("simd", |case| passes(case, Backend::Simd));
                add("gpu", |case| passes(case, Backend::Gpu));
            }
            if expected.findings.is_empty() {
                add("views", draws_in_every_view);
            }
        }
        for name in program::names() {
            let is_correct = program(name).expected.findings.is_empty();
            for (what, backend) in
                [("step", Backend::Step), ("simd", Backend::Simd), ("gpu", Backend::Gpu)]
            {
                if is_correct || backend == Backend::Step {
                    let run = move || {
                        runs_as_on_a_gpu(&program(name), backend);
                        Ok(())
                    };
                    trials.push(Trial::test(format!("programs/{name}::{what}"), run));
                }
            }
        }
        libtest_mimic::run(&Arguments::from_args(), trials).exit();
    }

    fn passes(case: &Case, backend: Backend) {
        let outcome =
            ENGINE.with_borrow_mut(|engine| pollster::block_on(case.run(engine, backend)));
        assert_eq!(outcome, Ok(()));
    }

    /// The snapshot is all that the command prints: every finding in full, the outputs and the
    /// cost.
    fn on_the_stepper(case: &Case) {
        let options = Options { most_listed: lanelab::cli::render::SHOWN, ..Options::default() };
        let report = pollster::block_on(Engine::new(|| 0.0).run(&case.experiment, &options));
        let text = lanelab::cli::render::report(&report.unwrap(), "kernel", &case.experiment);
        let snapshot = format!("{}/tests/cases/{}.snap", env!("CARGO_MANIFEST_DIR"), case.name);
        passes(case, Backend::Step);
        expect_test::expect_file![snapshot].assert_eq(&(text + "\n"));
    }

    /// A checked run also has a snapshot of all that the command says of it.
    fn runs_as_on_a_gpu(program: &Program, backend: Backend) {
        let report =
            ENGINE.with_borrow_mut(|engine| pollster::block_on(program.run(engine, backend)));
        if backend == Backend::Step {
            let text = lanelab::cli::render::report(&report, "program.cu", &program.experiment);
            let snapshot =
                format!("{}/tests/programs/{}.snap", env!("CARGO_MANIFEST_DIR"), program.name);
            expect_test::expect_file![snapshot].assert_eq(&(text + "\n"));
        }
    }

    fn draws_in_every_view(case: &Case) {
        let pane = |view| Pane { view, size: [800.0, 500.0], follows: true, ..Pane::default() };
        let session = Session::open(&case.experiment, false).unwrap();
        let last = session.trace.last_step();
        for step in [1, last / 3, last / 2, last] {
            let viewing = Viewing { step: step.max(1), ..Viewing::default() };
            let frame = view::frame(&session, &viewing, &View::TABS.map(pane));
            assert!(frame.sentence.contains("Line "), "{}", frame.sentence);
            for picture in frame.pictures {
                assert!(picture.markup.starts_with('<'), "at step {step}");
            }
        }
    }
}
