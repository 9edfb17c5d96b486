//! Every operation on its edge values: the compiled back ends against the stepper.

use super::run;
use engine::{Backend, Engine, compile};
use experiment::{Argument, Experiment, Language};
use ir::{Inst, Op, Scalar, for_each_inst};

const INTEGER: &str =
    "-a; ~a; !a; abs(a); a + b; a - b; a * b; a / b; a % b; a / 7; a % 8; min(a, b); max(a, b); a & b; a | b;
    a ^ b; a << b; a >> b; a >> 3; a == b; a != b; a < b; a <= b; a > b; a >= b; a ? b : 3; popcount(a); clz(a); ctz(a);
    rotate(a, b); mul_hi(a, b); add_sat(a, b); (char)a; (ushort)a; (int)a; (ulong)a; as_uint((float)a);
    as_ulong((double)a) >> 8; as_ulong((double)a) >> 32";
/// Exact everywhere, apart from what WebGPU leaves open for `f32`.
const FLOAT: &str = "-a; fabs(a); a + b; a - b; a * b; a / b; fmod(a, b); fmin(a, b); fmax(a, b); a == b; a != b; a < b; a <= b;
    a > b; a >= b; floor(a); ceil(a); trunc(a); rint(a); sqrt(a); fma(a, b, a); ldexp(a, 5); ilogb(a); (float)a; (double)a;
    convert_int_sat(a); convert_uint_sat(a); convert_long_sat(a); convert_ulong_sat(a)";
const MATHS: &str =
    "pow(a, b); atan2(a, b); sin(a); cos(a); tan(a); asin(a); acos(a); atan(a); sinh(a); cosh(a); tanh(a); asinh(a);
    acosh(a); atanh(a); exp(a); exp2(a); expm1(a); log(a); log2(a); log1p(a); cbrt(a); erf(a); erfc(a)";
const GAMMA: &str = "lgamma(a); tgamma(a)";
const ONLY_WGSL: &str =
    "reverseBits(a); pack2x16float(vec2(f32(a & 2047u) / 8)); u32(unpack2x16float(a & 0x7BFFu).x)";

fn edges(ty: Scalar, is_tame: bool) -> Vec<u64> {
    if !ty.is_float() {
        let top = 1 << (ty.bits() - 1);
        let wide =
            [0xFFFF_FFFF, 1 << 32, 0x0123_4567_89AB_CDEF, (1 << 53) + 1, (1 << 60) + (1 << 36) + 1];
        let values =
            [0, 1, 2, 7, 31, 32, 33, 63, 64, top - 1, top, top + 1, u64::MAX - 1, u64::MAX];
        return values.iter().chain(&wide).map(|bits| bits & ty.mask()).collect();
    }
    let (tame, large) = (
        [0.0, 1.0, -1.0, 0.5, -0.5, 1.5, 2.5, -2.5, 0.1, 3.0, 1e-3],
        [16_777_217.0, 2_147_483_648.0, -3e9, 2e19],
    );
    let wild =
        [-0.0, 1e-40, 5e-324, 2e-308, 3e38, f64::MAX, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    let rest = large.iter().chain(&wild).filter(|_| !is_tame);
    tame.iter().chain(rest).map(|&value| ty.encode(value)).collect()
}

fn experiment(type_name: &str, ty: Scalar, expression: &[&str], pairs: &[[u64; 2]]) -> Experiment {
    let stores = expression
        .iter()
        .enumerate()
        .map(|(k, it)| format!("out[{k} * {} + i] = {it};\n", pairs.len()));
    let stores: String = stores.collect();
    let mut experiment = if type_name == "u32" {
        let head = "@group(0) @binding(0) var<storage> x: array<u32>; @group(0) @binding(1) var<storage, read_write> out: array<u32>;
            @compute @workgroup_size(19) fn main(@builtin(global_invocation_id) id: vec3u)";
        Experiment::new(
            Language::Wgsl,
            &format!("{head} {{ let i = id.x; let a = x[2 * i];\n{stores}}}"),
        )
    } else {
        let head = format!("kernel void f(global const {type_name} *x, global {type_name} *out)");
        let source = format!(
            "{head} {{ int i = get_global_id(0); {type_name} a = x[2 * i], b = x[2 * i + 1];\n{stores}}}"
        );
        Experiment {
            workgroup_size: vec![(pairs.len().isqrt() as u32).into()],
            ..Experiment::new(Language::Opencl, &source)
        }
    };
    let argument = |values: &[u64]| {
        let bytes: Vec<u8> = values
            .iter()
            .flat_map(|bits| bits.to_le_bytes().into_iter().take(ty.size() as usize))
            .collect();
        Argument::from_bytes(&[(ty, values.len() as u32)], &bytes, usize::MAX)
    };
    experiment.workgroups = vec![(pairs.len().isqrt() as u32).into()];
    experiment.args.insert("x".into(), argument(pairs.as_flattened()));
    experiment.args.insert("out".into(), argument(&vec![0; pairs.len() * expression.len()]));
    experiment
}

fn agree(
    ty: Scalar,
    backend: Backend,
    expression: &str,
    operands: [u64; 2],
    [wanted, got]: [u64; 2],
) -> bool {
    let [a, b, x, y] = [operands[0], operands[1], wanted, got].map(|bits| ty.to_f64(bits));
    let is_ordinary = |value: f64| value == 0.0 || (1e-30..1e30).contains(&value.abs());
    let is_approximated =
        ty == Scalar::F32 && ["exp(a)", "log(a)", "sin(a)", "cos(a)"].contains(&expression);
    // WebGPU promises nothing for an `f32` that is not finite, may flush tiny ones, and may round differently.
    let has_latitude = backend == Backend::Gpu && ty == Scalar::F32;
    wanted == got
        || (ty.is_float() && x.is_nan() && y.is_nan())
        || (is_approximated && (x - y).abs() <= 3e-7 * x.abs())
        || (has_latitude
            && (![a, b, x].into_iter().all(is_ordinary)
                || (x - y).abs() <= 1e-3 * x.abs().max(1.0)))
}

pub async fn check_edges() {
    use Scalar::*;
    let integers = [
        ("char", I8),
        ("uchar", U8),
        ("short", I16),
        ("ushort", U16),
        ("int", I32),
        ("uint", U32),
        ("long", I64),
        ("ulong", U64),
    ];
    let others = [
        ("float", F32, FLOAT),
        ("double", F64, FLOAT),
        ("float", F32, MATHS),
        ("double", F64, MATHS),
        ("float", F32, GAMMA),
        ("u32", U32, ONLY_WGSL),
    ];
    let (mut engine, mut untried, mut failures) = (Engine::new(|| 0.0), Op::ALL.to_vec(), vec![]);
    for (name, ty, list) in integers.map(|(name, ty)| (name, ty, INTEGER)).into_iter().chain(others)
    {
        let (values, expressions): (_, Vec<_>) =
            (edges(ty, list == MATHS), list.split(';').map(str::trim).collect());
        let pairs: Vec<_> =
            values.iter().flat_map(|&a| values.iter().map(move |&b| [a, b])).collect();
        let experiment = experiment(name, ty, &expressions, &pairs);
        for kernel in &compile(&experiment).unwrap().kernels {
            for_each_inst(&kernel.body, &mut |inst| {
                untried.retain(|it| !matches!(inst, Inst::Compute { op, .. } if op == it))
            });
        }
        let wanted = run(&mut engine, &experiment, Backend::Step).await.unwrap().1;
        for backend in [Backend::Simd, Backend::Gpu] {
            let outcome = run(&mut engine, &experiment, backend).await;
            if backend == Backend::Gpu && (list == GAMMA || (list, ty) == (MATHS, F64)) {
                assert!(outcome.unwrap_err().contains("WebGPU has no"));
                continue;
            }
            let (got, size) = (outcome.unwrap().1, ty.size() as usize);
            for (k, expression) in expressions.iter().enumerate() {
                let results = |i: usize| {
                    [&wanted, &got].map(|bytes| ty.read(&bytes[(k * pairs.len() + i) * size..]))
                };
                if let Some(i) = (0..pairs.len())
                    .find(|&i| !agree(ty, backend, expression, pairs[i], results(i)))
                {
                    let [operands, results] =
                        [pairs[i], results(i)].map(|two| two.map(|bits| ty.show(bits)));
                    failures.push(format!(
                        "{name} {expression} of {operands:?} on the stepper and {backend:?}: {results:?}"
                    ));
                }
            }
        }
    }
    assert!(
        failures.is_empty() && untried.is_empty(),
        "{}\nUntried: {untried:?}",
        failures.join("\n")
    );
}
