//! Every case on every back end, in a worker of headless Chromium.
#![cfg(target_arch = "wasm32")]

mod support;

use lanelab::engine::Backend;
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};

wasm_bindgen_test_configure!(run_in_dedicated_worker);

#[wasm_bindgen_test]
async fn cases_pass_on_the_stepper() {
    support::check_cases(Backend::Step).await;
}

#[wasm_bindgen_test]
async fn cases_pass_on_simd128() {
    support::check_cases(Backend::Simd).await;
}

#[wasm_bindgen_test]
async fn cases_pass_on_webgpu() {
    support::check_cases(Backend::Gpu).await;
}
