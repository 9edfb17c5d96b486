//! The code that the compiled back ends run, as text.

use base::source::Span;
use ir::Program;

pub struct Listing {
    pub title: String,
    /// Each with the source that it came from.
    pub lines: Vec<(String, Option<Span>)>,
}

pub(crate) fn listings(program: &Program) -> [Listing; 2] {
    let mut wgsl = vec![];
    for (_, kernel) in program.device_kernels().take(8) {
        let refusal = |reason| vec![(format!("// This cannot run on WebGPU: {reason}."), None)];
        wgsl.extend(gpu::print(program, kernel).map_or_else(refusal, |printed| printed.lines));
    }
    let is_as_written = program.device_kernels().all(|(_, kernel)| kernel.as_written.is_some());
    let title = if is_as_written {
        "WebGPU runs your source as it is, or this where the adapter lacks a feature or your subgroup width"
    } else {
        "The WGSL that WebGPU runs"
    };
    [
        Listing {
            title: "The wasm that SIMD128 runs".into(),
            lines: simd::compile(program, simd::Mode::PLAIN).listing(),
        },
        Listing { title: title.into(), lines: wgsl },
    ]
}
