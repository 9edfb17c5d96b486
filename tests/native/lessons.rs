use lanelab::course::Lesson;
use lanelab::engine::Backend;

#[test]
fn every_lesson_gives_one_result_on_every_back_end() {
    for lesson in Lesson::all().unwrap().into_iter().chain(Lesson::playground()) {
        let [step, simd, gpu] = [Backend::Step, Backend::Simd, Backend::Gpu]
            .map(|backend| lanelab::cli::run(&lesson.experiment, backend).unwrap());
        assert_eq!(step.findings, [], "{}", lesson.address);
        assert!(step.outputs == simd.outputs && step.outputs == gpu.outputs, "{}", lesson.address);
    }
}
