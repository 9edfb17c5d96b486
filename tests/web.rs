//! Every case on every back end, in a worker of headless Chromium.
#![cfg(target_arch = "wasm32")]

mod support;

use engine::{Backend, Engine};
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};

wasm_bindgen_test_configure!(run_in_dedicated_worker);

async fn check_cases(backend: Backend) {
    let mut engine = Engine::new(|| 0.0);
    let mut failures = vec![];
    let mut tried = 0;
    for case in support::cases() {
        if backend == Backend::Step || !case.expected.needs_the_stepper() {
            tried += 1;
            if let Err(reason) = case.run(&mut engine, backend).await {
                failures.push(format!("{}: {reason}", case.name));
            }
        }
    }
    assert!(tried > 100 && failures.is_empty(), "of {tried}:\n{}", failures.join("\n"));
}

#[wasm_bindgen_test]
async fn cases_pass_on_the_stepper() {
    check_cases(Backend::Step).await;
}

#[wasm_bindgen_test]
async fn cases_pass_on_simd128() {
    check_cases(Backend::Simd).await;
}

#[wasm_bindgen_test]
async fn cases_pass_on_webgpu() {
    check_cases(Backend::Gpu).await;
}

#[wasm_bindgen_test]
async fn generated_kernels_agree_with_chromium() {
    support::generated::check_generated(support::seeds(4)).await;
}

#[wasm_bindgen_test]
async fn every_operation_agrees_on_its_edge_values() {
    support::edges::check_edges().await;
}

#[wasm_bindgen_test]
async fn damaged_input_is_survived() {
    support::hostile::check_mutations(support::seeds(1), |_| {}).await;
}

#[wasm_bindgen_test]
async fn deep_and_large_kernels_fit_the_stack_or_are_refused() {
    support::hostile::check_growth(|_| {}).await;
}

#[wasm_bindgen_test]
async fn programs_print_what_they_do_on_a_gpu() {
    let mut engine = Engine::new(|| 0.0);
    for program in support::program::names().map(support::program::program) {
        program.run(&mut engine, Backend::Step).await;
    }
    support::program::program("launch-loop").run(&mut engine, Backend::Gpu).await;
}
