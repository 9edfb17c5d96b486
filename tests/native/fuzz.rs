//! Generated and damaged input. `scripts/fuzz` runs these for longer, and with the real toolchains.

use crate::command::scratch;
use crate::support::generated::{Kernel, check_generated};
use crate::support::{edges, hostile, run, seeds};
use engine::{Backend, Engine};
use experiment::{Experiment, Language};
use pollster::block_on;
use std::process::Command;

#[test]
fn generated_kernels_agree_in_every_language_on_every_back_end() {
    block_on(check_generated(seeds(8)));
}

#[test]
fn every_operation_agrees_on_its_edge_values() {
    block_on(edges::check_edges());
}

/// After a crash, the file holds what caused it.
fn keep_in(name: &str) -> impl Fn(&Experiment) {
    move |experiment| {
        scratch(name, &serde_json::to_string(experiment).unwrap());
    }
}

#[test]
fn damaged_input_is_survived() {
    block_on(hostile::check_mutations(seeds(2), keep_in("last-damaged.json")));
}

#[test]
fn deep_and_large_kernels_run_or_are_refused() {
    let check = || block_on(hostile::check_growth(keep_in("last-grown.json")));
    std::thread::Builder::new()
        .stack_size(lanelab::cli::STACK_BYTES)
        .spawn(check)
        .unwrap()
        .join()
        .unwrap();
}

/// `script` gets the kernel's file as `$1`, its lanes as `$2` and a setting as `$3`, and reads and
/// writes the three buffers. Both toolchains miscompile some kernels, so an answer counts only if
/// every setting gives it.
fn compare_with_toolchain(language: Language, script: &str, settings: [&str; 2]) {
    let mut engine = Engine::new(|| 0.0);
    let mut tried = 0;
    let mut compared = 0;
    for seed in seeds(4) {
        let kernel = Kernel::new(seed);
        let Some(experiment) = kernel.experiment(language) else { continue };
        let file = scratch(&format!("generated.{}", language.extension()), experiment.text());
        let input = format!("{file}.in");
        std::fs::write(&input, [bytemuck::cast_slice(&kernel.data), &[0; 8192][..]].concat())
            .unwrap();
        let [real, again] = settings.map(|setting| {
            let arguments = ["-ec", script, "sh", &file, &kernel.lanes.to_string(), setting];
            Command::new("sh")
                .args(arguments)
                .stdin(std::fs::File::open(&input).unwrap())
                .output()
                .unwrap()
        });
        tried += 1;
        if real.status.success() && real.stdout == again.stdout {
            let (_, own) = block_on(run(&mut engine, &experiment, Backend::Step)).unwrap();
            assert!(own == real.stdout[4096..], "seed {seed} differs: {file}");
            compared += 1;
        } else {
            eprintln!("seed {seed} has no one answer: {}", String::from_utf8_lossy(&real.stderr));
        }
    }
    eprintln!("{compared} of {tried} kernels were compared");
    assert!(compared * 2 >= tried);
}

#[test]
#[ignore = "needs PoCL"]
fn generated_kernels_agree_with_opencl() {
    let script = r#"
        cc tests/generated/opencl-host.c -lOpenCL -o "$1.run"
        POCL_WORK_GROUP_METHOD=$3 timeout 10 "$1.run" "$1" "$2"
    "#;
    compare_with_toolchain(Language::Opencl, script, ["loopvec", "repl"]);
}

#[test]
#[ignore = "needs ispc"]
fn generated_kernels_agree_with_ispc() {
    let script = r#"
        ispc --woff --pic $3 "$1" -o "$1.o"
        cc tests/generated/ispc-host.c "$1.o" -o "$1.run"
        "$1.run"
    "#;
    compare_with_toolchain(Language::Ispc, script, ["--target=sse4-i32x4", "--target=avx2-i32x16"]);
}
