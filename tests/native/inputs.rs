use engine::{Backend, fit};
use experiment::{Experiment, Language, Sizes};

const DOUBLE: &str = "
    @group(0) @binding(0) var<storage> a: array<u32>;
    @group(0) @binding(1) var<storage, read_write> b: array<u32>;
    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) id: vec3u) { b[id.x] = 2 * a[id.x]; }";

#[test]
fn a_pasted_kernel_gets_distinct_inputs_and_a_launch_that_covers_them() {
    let mut experiment = Experiment::new(Language::Wgsl, DOUBLE);
    fit(&mut experiment, None).unwrap();
    let bytes = experiment.args["a"].bytes(&Sizes::default()).unwrap();
    assert_eq!(bytes.chunks(4).collect::<std::collections::HashSet<_>>().len(), 64);
    assert_eq!(crate::step(&experiment).findings, []);
}

#[test]
fn inputs_survive_an_edit_and_follow_a_rename() {
    let mut experiment = Experiment::new(Language::Wgsl, DOUBLE);
    let before = fit(&mut experiment, None).unwrap();
    experiment.args["a"].set_value(&Sizes::default(), 3, "0xBEEF").unwrap();
    let edited = experiment.args["a"].clone();
    experiment.source = Some(DOUBLE.replace("2 * a[", "3 * data[").replace(" a:", " data:"));
    fit(&mut experiment, Some(&before)).unwrap();
    assert_eq!(experiment.args["data"], edited);
}

#[test]
fn a_writable_binding_that_the_kernel_never_uses_is_still_an_output() {
    let mut experiment = Experiment::new(Language::Wgsl, &DOUBLE.replace("b[id.x] =", "_ ="));
    fit(&mut experiment, None).unwrap();
    for backend in [Backend::Step, Backend::Simd, Backend::Gpu] {
        let outputs = lanelab::cli::run(&experiment, backend).unwrap().outputs.unwrap();
        assert!(outputs.contains_key("b"), "{backend:?}");
    }
}

#[test]
fn a_pasted_kernel_gets_the_block_that_its_tile_implies() {
    for (body, wanted) in [
        ("o[t] = 1;", [32, 1, 1]),
        ("o[threadIdx.y * blockDim.x + t] = 1;", [8, 8, 1]),
        ("__shared__ int s[256]; s[t] = t; __syncthreads(); o[t] = s[255 - t];", [256, 1, 1]),
        ("__shared__ int s[128]; s[t] = s[t + 64] = t; o[t] = s[t];", [64, 1, 1]),
        (
            "__shared__ int s[16][17]; s[threadIdx.y][t] = t; __syncthreads();
             o[threadIdx.y * 16 + t] = s[t][15];",
            [16, 16, 1],
        ),
    ] {
        let source = format!("__global__ void k(int *o) {{ int t = threadIdx.x; {body} }}");
        let mut experiment = Experiment::new(Language::Cuda, &source);
        fit(&mut experiment, None).unwrap();
        let dispatches = experiment.dispatches().unwrap();
        assert_eq!(dispatches[0].setup.workgroup_size, Some(wanted), "{body}");
    }
}
