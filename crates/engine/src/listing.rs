//! The code that the compiled back ends run, as text.

use base::source::Span;
use ir::Program;

/// A run of many launches may have a kernel for each.
const MOST_KERNELS: usize = 8;

pub struct Listing {
    pub title: String,
    /// Each with the source that it came from.
    pub lines: Vec<(String, Option<Span>)>,
}

/// The wasm, and the WGSL.
pub(crate) fn listings(program: &Program) -> [Listing; 2] {
    let wasm = simd::compile(program, simd::Mode::PLAIN).listing();
    [Listing { title: "The wasm that SIMD128 runs".into(), lines: wasm }, wgsl(program)]
}

fn wgsl(program: &Program) -> Listing {
    let mut lines = vec![];
    for (_, kernel) in program.device_kernels().take(MOST_KERNELS) {
        match gpu::print(program, kernel) {
            Ok(printed) => lines.extend(printed.lines),
            Err(refusal) => lines.push((format!("// This cannot run on WebGPU: {refusal}."), None)),
        }
    }
    let title = if program.device_kernels().all(|(_, kernel)| kernel.as_written.is_some()) {
        "WebGPU runs your source as it is, or this where the adapter lacks a feature or your \
         subgroup width"
    } else {
        "The WGSL that WebGPU runs"
    };
    Listing { title: title.into(), lines }
}
