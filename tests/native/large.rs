//! What only large launches do: threads, and grids longer than a device allows.

use crate::support::run;
use crate::{cuda, wgsl};
use engine::{Backend, Engine, Options, Target, TimingError, fit};
use experiment::{Experiment, Language};
use pollster::block_on;
use serde_json::{Value, json};

fn outputs(experiment: &Experiment, backend: Backend, threads: u32) -> Value {
    let options = Options { backend, threads: Some(threads), ..Options::default() };
    json!(block_on(Engine::new(|| 0.0).run(experiment, &options)).unwrap().outputs)
}

#[test]
fn threads_lose_no_atomic_and_no_neighbouring_store() {
    let source = "__global__ void k(const unsigned *in, unsigned *totals, unsigned *odd) {
        unsigned lane = threadIdx.x, i = blockIdx.x * 6 + lane;
        __shared__ unsigned tile[8];
        tile[lane] = in[i];
        __syncthreads();
        if (lane < 6) {
            atomicAdd(&totals[tile[5 - lane] & 1], 1);
            atomicMax(&totals[2], in[i]);
            odd[i] = in[i] & 1;
        }
    }";
    let fields = json!({
        "workgroups": [70_000],
        "workgroup_size": [8],
        "args": {
            "in": { "u32": { "len": 420_002, "fill": "iota" } },
            "totals": { "u32": [0, 0, 0] },
            "odd": { "u32": { "len": 420_000 } },
        },
    });
    let experiment = cuda(source, fields);
    let odd: Vec<u32> = (0..420_000).map(|i| i & 1).collect();
    let wanted = json!({ "totals": { "u32": [210_000, 210_000, 419_999] }, "odd": { "u32": odd } });
    for (backend, threads) in [(Backend::Simd, 1), (Backend::Simd, 4), (Backend::Gpu, 1)] {
        assert!(
            outputs(&experiment, backend, threads) == wanted,
            "{backend:?} with {threads} threads"
        );
    }
}

#[test]
fn the_tuned_reduction_is_right_at_awkward_sizes() {
    for n in [1u32, 4097, 100_003] {
        let values: Vec<u32> = (1..=n.next_multiple_of(4))
            .map(|i| i.wrapping_mul(2_654_435_761) >> (i % 29))
            .collect();
        let joins: [fn(u32, u32) -> u32; 4] = [u32::wrapping_add, u32::min, u32::max, |a, b| a | b];
        for (operation, join) in joins.into_iter().enumerate() {
            let identity = if operation == 1 { u32::MAX } else { 0 };
            let fields = json!({
                "workgroups": [3],
                "overrides": { "OPERATION": operation },
                "args": {
                    "values": { "u32": values },
                    "n": { "u32": [n] },
                    "result": { "u32": [identity] },
                },
            });
            let experiment = wgsl(include_str!("../../shaders/reduce.wgsl"), fields);
            let wanted = values[..n as usize].iter().copied().reduce(join);
            for backend in [Backend::Step, Backend::Simd, Backend::Gpu] {
                assert_eq!(
                    outputs(&experiment, backend, 2)["result"]["u32"][0],
                    json!(wanted),
                    "{n} on {backend:?}"
                );
            }
        }
    }
}

#[test]
fn emitted_code_stays_inside_its_buffers() {
    let source = "__global__ void k(int *before, int *target, int *after) {
        for (int shift = 2; shift < 31; shift++) {
            target[(threadIdx.x + 1) << shift] = 7;
            target[-(int)((threadIdx.x + 1) << shift) / 4] = 7;
        }
    }";
    let zeros = json!({ "i32": { "len": 20_000 } });
    let fields = json!({
        "workgroup_size": [64],
        "args": { "before": zeros, "target": { "i32": [0] }, "after": zeros },
    });
    let found = outputs(&cuda(source, fields), Backend::Simd, 1);
    assert!(found["before"]["i32"] == json!(vec![0; 20_000]) && found["after"] == found["before"]);
}

#[test]
fn vector_maths_stays_within_a_few_units_in_the_last_place() {
    let source = "__global__ void k(const float *x, float4 *out) {
        int i = blockIdx.x * 64 + threadIdx.x;
        out[i] = make_float4(expf(x[i]), logf(x[i]), sinf(x[i]), cosf(x[i]));
    }";
    let mut random = fastrand::Rng::with_seed(1);
    let any = |i| {
        if i % 2 == 0 {
            f32::from_bits(random.u32(..0x7F80_0000))
        } else {
            220.0 * random.f32() - 110.0
        }
    };
    let x: Vec<f32> = (0..64_000).map(any).collect();
    let fields = json!({
        "workgroups": [1000],
        "workgroup_size": [64],
        "args": { "x": { "f32": x }, "out": { "f32": { "len": 256_000 } } },
    });
    let mut engine = Engine::new(|| 0.0);
    let (_, bytes) = block_on(run(&mut engine, &cuda(source, fields), Backend::Simd)).unwrap();
    for (&x, found) in x.iter().zip(bytes.chunks(16)) {
        let exact =
            [f64::exp, f64::ln, f64::sin, f64::cos].map(|function| function(x.into()) as f32);
        for (exact, found) in exact.into_iter().zip(bytemuck::pod_read_unaligned::<[f32; 4]>(found))
        {
            assert!(
                exact.to_bits().abs_diff(found.to_bits()) <= 3
                    || (exact.is_nan() && found.is_nan()),
                "{x}: {found}, not {exact}"
            );
        }
    }
}

#[test]
fn a_branch_that_becomes_a_select_reads_what_it_has_just_assigned() {
    let source = "
        __device__ int first(int x) { for (int k = 0; k < 2; k++) if (x == k) return k; return x; }
        __global__ void k(int *o) { o[threadIdx.x] = o[threadIdx.x] ? first(7) : 1; }";
    let fields = json!({ "workgroup_size": [2], "args": { "o": { "i32": [0, 5] } } });
    assert_eq!(outputs(&cuda(source, fields), Backend::Simd, 1)["o"]["i32"], json!([1, 7]));
}

/// Mesa's software adapter binds 128 MiB. One that binds more runs all three whole.
#[test]
fn buffers_too_large_to_bind_are_timed_in_pieces_where_that_gives_the_same_result() {
    let time = |statement: &str, len: &str| {
        let source = format!(
            "__global__ void k(const uint4 *v, unsigned *o) {{
                int i = blockIdx.x * 256 + threadIdx.x;
                {statement}
            }}"
        );
        let fields = json!({
            "sizes": { "n": 1024 },
            "workgroups": ["n/1024"],
            "workgroup_size": [256],
            "args": {
                "v": { "u32": { "len": "n", "fill": "hash" } },
                "o": { "u32": { "len": len } },
            },
        });
        // A clock that leaps, so that one sample is enough.
        let clock = || std::time::UNIX_EPOCH.elapsed().unwrap().as_secs_f64() * 1e9;
        block_on(Engine::new(clock).time(&cuda(&source, fields), 34 << 20, Target::Gpu))
    };
    let check = time("o[i] = v[i].x + 1;", "n/4").unwrap().check;
    assert!(["✓ agrees, in 2 pieces", "the reference"].contains(&check.as_str()), "{check}");
    assert_eq!(time("if (threadIdx.x == 0) atomicAdd(o, v[i].y);", "1").unwrap().check, check);
    let outcome = time("o[i] = v[i].x + i;", "n/4");
    let is_refused = matches!(outcome, Err(TimingError::PiecesDiffer { .. }));
    assert_eq!(is_refused, check.contains("pieces"), "{outcome:?}");
}

#[test]
fn a_kernel_of_fixed_size_is_not_timed_as_if_it_grew() {
    let source = "__global__ void k(int *o) {
        int i = blockIdx.x * 32 + threadIdx.x;
        if (i < 32) o[i] = i;
    }";
    let mut experiment = Experiment::new(Language::Cuda, source);
    fit(&mut experiment, None).unwrap();
    let timing = block_on(Engine::new(|| 0.0).time(&experiment, 100_000, Target::Simd));
    assert!(matches!(timing, Err(TimingError::TrafficConstant)), "{timing:?}");
}
