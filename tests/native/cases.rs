use crate::support::{case, cases};
use engine::{Backend, Engine, Options, compile};
use std::rc::Rc;

#[test]
fn printed_wgsl_gives_what_the_original_gives() {
    let mut engine = Engine::new(|| 0.0);
    for case in
        cases().filter(|case| case.name.starts_with("wgsl") && case.expected.findings.is_empty())
    {
        let mut program = Rc::unwrap_or_clone(compile(&case.experiment).unwrap());
        program.kernels.iter_mut().for_each(|kernel| kernel.as_written = None);
        let (program, options) =
            (Rc::new(program), Options { backend: Backend::Gpu, ..Options::default() });
        let (mut report, buffers) =
            pollster::block_on(engine.execute(&case.experiment, &program, &options))
                .expect(&case.name);
        report.outputs =
            engine::outputs(&case.experiment, &program, &buffers.unwrap(), usize::MAX).ok();
        assert_eq!(case.expected.check(&report), Ok(()), "{}", case.name);
    }
}

#[test]
fn every_faulty_wgsl_kernel_has_a_repaired_twin() {
    let is_faulty = |case: &crate::support::Case| !case.expected.findings.is_empty();
    for faulty in cases()
        .filter(is_faulty)
        .filter(|case| case.name.starts_with("wgsl/") || case.name.starts_with("wgsl-faults/"))
    {
        let twin =
            case(&format!("wgsl-faults/{}-repaired", faulty.name.split('/').nth(1).unwrap()));
        assert_eq!(crate::step(&twin.experiment).findings, [], "{}", twin.name);
    }
}

#[test]
fn a_file_as_windows_saves_it_gives_the_same_report() {
    for name in [
        "wgsl/reduce-adjacent-pairs-in-place",
        "wgsl/negate-u32-to-make-mask",
        "wgsl/blur-with-halo-cells",
    ] {
        let mut case = case(name);
        let saved =
            case.experiment.text().trim_end().replace('\n', " // 注釈\r\n").replace("    ", "\t");
        case.experiment.source = Some(format!("\u{feff}{saved}"));
        assert_eq!(case.expected.check(&crate::step(&case.experiment)), Ok(()), "{name}");
    }
}
