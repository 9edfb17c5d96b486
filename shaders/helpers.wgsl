// Helpers for printed kernels. Blank lines separate them, and each is printed only where it is
// used.

// Hides a constant, where WGSL would refuse what follows from it.
fn at_run_time(bits: u32) -> u32 { return bits; }

fn f32_to_i32(x: f32) -> i32 { return select(i32(x), 2147483647i, x >= 2147483648f); }

fn f32_to_u32(x: f32) -> u32 { return select(u32(x), 4294967295u, x >= 4294967296f); }

// WGSL's own is undefined for a negative base.
fn f32_pow(x: f32, y: f32) -> f32 {
    if y == 0f { return 1f; }
    if x == 0f && y > 0f { return 0f; }
    return pow(abs(x), y) * select(1f, -1f, x < 0f && abs(y) % 2f == 1f);
}

// WGSL's own divides, and loses the low digits of the remainder.
fn f32_rem(a: f32, b: f32) -> f32 { return f64_to_f32(f64_rem(f32_to_f64(a), f32_to_f64(b))); }

fn f32_expm1(x: f32) -> f32 {
    return select(
        exp(x) - 1f,
        x * (1f + x * (0.5f + x * (1f / 6f + x * (1f / 24f + x / 120f)))),
        abs(x) < 0.1f,
    );
}

// Near zero, by the series of twice the inverse hyperbolic tangent.
fn f32_log1p(x: f32) -> f32 {
    let s = x / (2f + x);
    return select(
        log(1f + x),
        2f * s * (1f + s * s * (1f / 3f + s * s * (0.2f + s * s / 7f))),
        abs(x) < 0.25f,
    );
}

fn f32_cbrt(x: f32) -> f32 {
    let guess = pow(abs(x), 1f / 3f);
    return select(sign(x) * (2f * guess + abs(x) / (guess * guess)) / 3f, x, x == 0f);
}

// By its series, whose terms are all positive.
fn f32_erf(x: f32) -> f32 {
    if abs(x) > 2f { return sign(x) * (1f - f32_erfc_tail(abs(x))); }
    var term = x;
    var sum = x;
    for (var n = 1f; n < 24f; n += 1f) {
        term *= 2f * x * x / (2f * n + 1f);
        sum += term;
    }
    return 1.1283792f * exp(-x * x) * sum;
}

// By its continued fraction, for x above 1.
fn f32_erfc_tail(x: f32) -> f32 {
    var below = x;
    for (var n = 80f; n > 0f; n -= 1f) { below = x + 0.5f * n / below; }
    return 0.5641896f * exp(-x * x) / below;
}

fn f32_erfc(x: f32) -> f32 { return select(1f - f32_erf(x), f32_erfc_tail(x), x > 1f); }

// WGSL's own is undefined at the origin.
fn f32_atan2(y: f32, x: f32) -> f32 {
    return select(atan2(y, x), select(y, 3.1415927f, x < 0f), y == 0f);
}

// WGSL's own may round either way, and a driver may skip it on the way back to `f32`.
fn f32_packhalf(x: f32) -> u32 {
    let top = (bitcast<u32>(x) >> 16u) & 0x8000u;
    let size = bitcast<u32>(x) & 0x7FFFFFFFu;
    if size >= 0x477FF000u { return top | select(0x7C00u, 0x7E00u, size > 0x7F800000u); }
    if size < 0x38800000u { return top | u32(round(abs(x) * 16777216f)); }
    return top | ((size - 0x38000000u + 0xFFFu + ((size >> 13u) & 1u)) >> 13u);
}
