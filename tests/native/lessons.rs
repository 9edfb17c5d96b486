use course::{self, Lesson, PLAYGROUND};
use engine::{Backend, Engine, Options, Verdict, compare, compile};
use experiment::Language;
use rayon::prelude::*;

fn all() -> Vec<Lesson> {
    let addresses =
        course::contents().into_iter().map(|entry| entry.address).chain([PLAYGROUND.to_owned()]);
    addresses.map(|address| course::built_in(&address).expect(&address)).collect()
}

#[test]
fn the_contents_list_every_folder_and_links_lead_somewhere() {
    let folders = ["lessons", "lessons/exercises"]
        .iter()
        .flat_map(|path| std::fs::read_dir(path).unwrap())
        .flatten();
    let lessons = all();
    assert_eq!(
        folders.filter(|it| it.path().is_dir() && it.file_name() != "exercises").count(),
        lessons.len()
    );
    for section in lessons.iter().flat_map(|lesson| &lesson.sections) {
        for address in section
            .html
            .split("href=\"#")
            .skip(1)
            .map(|rest| format!("#{}", rest.split('"').next().unwrap()))
        {
            assert!(
                address == "#/glossary" || lessons.iter().any(|lesson| lesson.address == address),
                "{address}"
            );
        }
    }
}

#[test]
fn every_fact_link_claim_and_answer_holds() {
    let failures = |lesson: Lesson| {
        lanelab::cli::verify::verify(&lesson)
            .into_iter()
            .filter(|it| !it.holds)
            .map(move |it| format!("{}: {}", lesson.address, it.text))
    };
    assert_eq!(all().into_par_iter().flat_map_iter(failures).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn every_exercise_has_hints_a_solution_and_two_wrong_answers() {
    for lesson in all().iter().filter(|lesson| lesson.exercise.is_some()) {
        let count = |stem| lesson.files.kernels(stem).count();
        assert!(
            lesson.sections.len() >= 3 && count("solution") >= 1 && count("wrong") >= 2,
            "{}",
            lesson.address
        );
    }
}

#[test]
fn every_lesson_and_solution_gives_one_result_on_every_back_end() {
    let mut engine = Engine::new(|| 0.0);
    for lesson in all() {
        let solutions =
            lesson.exercise.iter().filter(|it| it.unordered.is_empty()).flat_map(|it| {
                lesson.files.kernels("solution").map(|(_, language, text)| it.with(language, text))
            });
        for experiment in lesson
            .variants
            .iter()
            .filter(|_| lesson.exercise.is_none())
            .map(|it| it.experiment.clone())
            .chain(solutions)
        {
            let program = compile(&experiment).expect(&lesson.address);
            let [step, simd, gpu] = [Backend::Step, Backend::Simd, Backend::Gpu].map(|backend| {
                let (report, outputs) = pollster::block_on(engine.execute(
                    &experiment,
                    &program,
                    &Options { backend, ..Options::default() },
                ))
                .expect(&lesson.address);
                assert!(!report.has_errors(), "{}: {:?}", lesson.address, report.findings);
                outputs.unwrap()
            });
            for other in [simd, gpu] {
                assert!(
                    !matches!(compare(&experiment, &program, &step, &other), Verdict::Differs(_)),
                    "{}",
                    lesson.address
                );
            }
        }
    }
}

#[test]
fn the_grader_takes_any_language_and_any_names() {
    let exercise = course::built_in("#/exercise/workgroup-sum").unwrap().exercise.unwrap();
    let grader = grader::Grader::new(&exercise).unwrap();
    let opencl = "kernel void f(global const uint *in, global uint *sums, local uint *t) { int i = get_local_id(0); t[i] = in[get_global_id(0)];
        for (int s = 32; s; s /= 2) { barrier(CLK_LOCAL_MEM_FENCE); if (i < s) t[i] += t[i + s]; } if (!i) sums[get_group_id(0)] = t[0]; }";
    assert_eq!(grader.grade(Language::Opencl, opencl).reason, "passed");
    let grade = grader.grade(Language::Opencl, &opencl.replace("s = 32", "s = 16"));
    let failing = grade.failing.unwrap();
    assert_eq!(
        (&*grade.reason, failing.experiment.sizes["n"], failing.element.as_deref()),
        ("wrong-output", 64, Some("out[0]"))
    );
    assert!(failing.step.is_some());
}

#[test]
fn html_in_a_lesson_stays_text() {
    let html =
        course::to_html("<script>alert(1)</script> ![x](https://example.com/x.png) <b onclick=a>");
    assert!(
        !html.contains("<script")
            && !html.contains("<img")
            && !html.contains("<b")
            && html.contains("alert"),
        "{html}"
    );
    assert_eq!(course::to_html("[x](javascript:alert(1))"), "");
}
