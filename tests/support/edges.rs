//! Every operation on its edge values: the compiled back ends against the stepper.

use super::run;
use engine::{Backend, Engine, compile};
use experiment::{Argument, Experiment, Language};
use ir::{Inst, Op, Scalar, for_each_inst};

const INTEGER: &str = "
    -a; ~a; !a; abs(a); a + b; a - b; a * b; a / b; a % b; a / 7; a % 8; min(a, b); max(a, b);
    a & b; a | b; a ^ b; a << b; a >> b; a >> 3; a == b; a != b; a < b; a <= b; a > b; a >= b;
    a ? b : 3; popcount(a); clz(a); ctz(a); rotate(a, b); mul_hi(a, b); add_sat(a, b);
    (char)a; (ushort)a; (int)a; (ulong)a; as_uint((float)a);
    as_ulong((double)a) >> 8; as_ulong((double)a) >> 32";
/// Exact everywhere, apart from what WebGPU leaves open for `f32`.
const FLOAT: &str = "
    -a; fabs(a); a + b; a - b; a * b; a / b; fmod(a, b); fmin(a, b); fmax(a, b);
    a == b; a != b; a < b; a <= b; a > b; a >= b; floor(a); ceil(a); trunc(a); rint(a);
    sqrt(a); fma(a, b, a); ldexp(a, 5); ilogb(a); (float)a; (double)a;
    convert_int_sat(a); convert_uint_sat(a); convert_long_sat(a); convert_ulong_sat(a)";
const MATHS: &str = "
    pow(a, b); atan2(a, b); sin(a); cos(a); tan(a); asin(a); acos(a); atan(a);
    sinh(a); cosh(a); tanh(a); asinh(a); acosh(a); atanh(a);
    exp(a); exp2(a); expm1(a); log(a); log2(a); log1p(a); cbrt(a); erf(a); erfc(a)";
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
    let tame = [0.0, 1.0, -1.0, 0.5, -0.5, 1.5, 2.5, -2.5, 0.1, 3.0, 1e-3];
    let large = [16_777_217.0, 2_147_483_648.0, -3e9, 2e19];
    let wild =
        [-0.0, 1e-40, 5e-324, 2e-308, 3e38, f64::MAX, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    let rest = large.iter().chain(&wild).filter(|_| !is_tame);
    tame.iter().chain(rest).map(|&value| ty.encode(value)).collect()
}

/// Each lane takes one of the `pairs` as `a` and `b`, and stores every expression of them.
fn experiment(type_name: &str, ty: Scalar, expressions: &[&str], pairs: &[[u64; 2]]) -> Experiment {
    let mut stores = String::new();
    for (row, expression) in expressions.iter().enumerate() {
        stores += &format!("out[{row} * {} + i] = {expression};\n", pairs.len());
    }
    let mut experiment = if type_name == "u32" {
        let source = format!(
            "@group(0) @binding(0) var<storage> x: array<u32>;
             @group(0) @binding(1) var<storage, read_write> out: array<u32>;
             @compute @workgroup_size(19) fn main(@builtin(global_invocation_id) id: vec3u) {{
                 let i = id.x;
                 let a = x[2 * i];
                 {stores}
             }}"
        );
        Experiment::new(Language::Wgsl, &source)
    } else {
        let source = format!(
            "kernel void f(global const {type_name} *x, global {type_name} *out) {{
                 int i = get_global_id(0);
                 {type_name} a = x[2 * i], b = x[2 * i + 1];
                 {stores}
             }}"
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
    experiment.args.insert("out".into(), argument(&vec![0; pairs.len() * expressions.len()]));
    experiment
}

fn agree(
    ty: Scalar,
    backend: Backend,
    expression: &str,
    operands: [u64; 2],
    [wanted, got]: [u64; 2],
) -> bool {
    if wanted == got {
        return true;
    }
    let [a, b] = operands.map(|bits| ty.to_f64(bits));
    let wanted = ty.to_f64(wanted);
    let got = ty.to_f64(got);
    if ty.is_float() && wanted.is_nan() && got.is_nan() {
        return true;
    }
    let error = (wanted - got).abs();
    let is_approximated =
        ty == Scalar::F32 && ["exp(a)", "log(a)", "sin(a)", "cos(a)"].contains(&expression);
    if is_approximated && error <= 3e-7 * wanted.abs() {
        return true;
    }
    // WebGPU promises nothing for an `f32` that is not finite, may flush tiny ones, and may round
    // differently.
    let has_latitude = backend == Backend::Gpu && ty == Scalar::F32;
    let is_ordinary = |value: f64| value == 0.0 || (1e-30..1e30).contains(&value.abs());
    let are_ordinary = [a, b, wanted].into_iter().all(is_ordinary);
    has_latitude && (!are_ordinary || error <= 1e-3 * wanted.abs().max(1.0))
}

pub async fn check_edges() {
    use Scalar::{F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};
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
    let mut engine = Engine::new(|| 0.0);
    let mut untried = Op::ALL.to_vec();
    let mut failures = Vec::new();
    for (name, ty, list) in integers.map(|(name, ty)| (name, ty, INTEGER)).into_iter().chain(others)
    {
        let values = edges(ty, list == MATHS);
        let expressions: Vec<&str> = list.split(';').map(str::trim).collect();
        let pairs: Vec<_> =
            values.iter().flat_map(|&a| values.iter().map(move |&b| [a, b])).collect();
        let experiment = experiment(name, ty, &expressions, &pairs);
        for kernel in &compile(&experiment).unwrap().kernels {
            for_each_inst(&kernel.body, &mut |inst| {
                if let Inst::Compute { op, .. } = inst {
                    untried.retain(|untried_op| untried_op != op);
                }
            });
        }
        let (_, wanted) = run(&mut engine, &experiment, Backend::Step).await.unwrap();
        for backend in [Backend::Simd, Backend::Gpu] {
            let outcome = run(&mut engine, &experiment, backend).await;
            if backend == Backend::Gpu && (list == GAMMA || (list, ty) == (MATHS, F64)) {
                assert!(outcome.unwrap_err().to_string().contains("WebGPU has no"));
                continue;
            }
            let (_, got) = outcome.unwrap();
            for (row, expression) in expressions.iter().enumerate() {
                for (lane, &operands) in pairs.iter().enumerate() {
                    let offset = (row * pairs.len() + lane) * ty.size() as usize;
                    let results = [ty.read(&wanted[offset..]), ty.read(&got[offset..])];
                    if !agree(ty, backend, expression, operands, results) {
                        let operands = operands.map(|bits| ty.show(bits));
                        let results = results.map(|bits| ty.show(bits));
                        failures.push(format!(
                            "{name} {expression} of {operands:?} on the stepper and {backend:?}: \
                             {results:?}"
                        ));
                        break;
                    }
                }
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(untried.is_empty(), "Untried: {untried:?}");
}
