use course::{Lesson, PLAYGROUND};
use engine::{Backend, Engine, Options, Verdict, compare, compile};
use experiment::{Experiment, Language};
use lanelab::cli::verify::verify;
use protocol::Reason;
use rayon::prelude::*;

fn all() -> Vec<Lesson> {
    let mut addresses: Vec<String> =
        course::contents().into_iter().map(|entry| entry.address).collect();
    addresses.push(PLAYGROUND.to_owned());
    addresses.iter().map(|address| course::built_in(address).expect(address)).collect()
}

#[test]
fn the_contents_list_every_folder() {
    let count_folders = |path: &str| {
        let entries = std::fs::read_dir(path).unwrap().flatten();
        entries.filter(|entry| entry.path().is_dir() && entry.file_name() != "exercises").count()
    };
    assert_eq!(count_folders("lessons") + count_folders("lessons/exercises"), all().len());
}

#[test]
fn links_to_pages_lead_somewhere() {
    let lessons = all();
    for section in lessons.iter().flat_map(|lesson| &lesson.sections) {
        for rest in section.html.split("href=\"#").skip(1) {
            let address = format!("#{}", rest.split('"').next().unwrap());
            let is_lesson = lessons.iter().any(|lesson| lesson.address == address);
            assert!(is_lesson || address == "#/glossary", "{address}");
        }
    }
}

#[test]
fn every_fact_link_claim_and_answer_holds() {
    let failures_of = |lesson: Lesson| {
        let failed = verify(&lesson).into_iter().filter(|check| !check.holds);
        failed.map(move |check| format!("{}: {}", lesson.address, check.text))
    };
    let failures: Vec<String> = all().into_par_iter().flat_map_iter(failures_of).collect();
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn every_exercise_has_hints_a_solution_and_two_wrong_answers() {
    for lesson in all().iter().filter(|lesson| lesson.exercise.is_some()) {
        let count = |stem| lesson.files.kernels(stem).count();
        assert!(lesson.sections.len() >= 3, "{}", lesson.address);
        assert!(count("solution") >= 1 && count("wrong") >= 2, "{}", lesson.address);
    }
}

/// A lesson's variants, or an exercise's solutions unless their outputs may come in any order.
fn experiments_with_one_result(lesson: &Lesson) -> Vec<Experiment> {
    match &lesson.exercise {
        None => lesson.variants.iter().map(|variant| variant.experiment.clone()).collect(),
        Some(exercise) if exercise.unordered.is_empty() => {
            let solutions = lesson.files.kernels("solution");
            solutions.map(|file| exercise.with(file.language, file.source)).collect()
        }
        Some(_) => Vec::new(),
    }
}

#[test]
fn every_lesson_and_solution_gives_one_result_on_every_back_end() {
    let mut engine = Engine::new(|| 0.0);
    for lesson in all() {
        let address = &lesson.address;
        for experiment in experiments_with_one_result(&lesson) {
            let program = compile(&experiment).expect(address);
            let mut outputs_on = |backend: Backend| {
                let options = Options { backend, ..Options::default() };
                let run = engine.execute(&experiment, &program, &options);
                let (report, outputs) = pollster::block_on(run).expect(address);
                assert!(!report.has_errors(), "{address}: {:?}", report.findings);
                outputs.unwrap()
            };
            let reference = outputs_on(Backend::Step);
            for backend in [Backend::Simd, Backend::Gpu] {
                let verdict = compare(&experiment, &program, &reference, &outputs_on(backend));
                assert!(!matches!(verdict, Verdict::Differs(_)), "{address} on {backend:?}");
            }
        }
    }
}

#[test]
fn the_grader_takes_any_language_and_any_names() {
    let exercise = course::built_in("#/exercise/workgroup-sum").unwrap().exercise.unwrap();
    let grader = grader::Grader::new(&exercise).unwrap();
    let opencl = "kernel void f(global const uint *in, global uint *sums, local uint *t) {
        int i = get_local_id(0);
        t[i] = in[get_global_id(0)];
        for (int s = 32; s; s /= 2) { barrier(CLK_LOCAL_MEM_FENCE); if (i < s) t[i] += t[i + s]; }
        if (!i) sums[get_group_id(0)] = t[0];
    }";
    assert_eq!(grader.grade(Language::Opencl, opencl).reason, Reason::Passed);

    let grade = grader.grade(Language::Opencl, &opencl.replace("s = 32", "s = 16"));
    assert_eq!(grade.reason, Reason::WrongOutput);
    let failing = grade.failing.unwrap();
    assert_eq!(failing.experiment.sizes["n"], 64);
    assert_eq!(failing.element.as_deref(), Some("out[0]"));
    assert!(failing.step.is_some());
}

#[test]
fn html_in_a_lesson_stays_text() {
    let html =
        course::to_html("<script>alert(1)</script> ![x](https://example.com/x.png) <b onclick=a>");
    for tag in ["<script", "<img", "<b"] {
        assert!(!html.contains(tag), "{html}");
    }
    assert!(html.contains("alert"), "{html}");
    assert_eq!(course::to_html("[x](javascript:alert(1))"), "");
}
