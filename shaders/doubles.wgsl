// IEEE doubles as pairs of words, low first, rounded to nearest. Blank lines separate the helpers.

fn f64_abs(a: vec2<u32>) -> vec2<u32> { return vec2(a.x, a.y & 0x7FFFFFFFu); }

fn f64_neg(a: vec2<u32>) -> vec2<u32> { return vec2(a.x, a.y ^ 0x80000000u); }

fn f64_is_nan(a: vec2<u32>) -> bool { return u64_lt(vec2(0u, 0x7FF00000u), f64_abs(a)); }

fn f64_is_finite(a: vec2<u32>) -> bool { return f64_abs(a).y < 0x7FF00000u; }

fn f64_is_zero(a: vec2<u32>) -> bool { return u64_eq(f64_abs(a), vec2(0u)); }

fn f64_infinity(sign: vec2<u32>) -> vec2<u32> {
    return vec2(0u, (sign.y & 0x80000000u) | 0x7FF00000u);
}

fn f64_nan() -> vec2<u32> { return vec2(0u, 0x7FF80000u); }

// A finite double's size is its significand, whose bit 52 is set unless it is zero, times two to
// its scale.
fn f64_significand(a: vec2<u32>) -> vec2<u32> {
    let fraction = vec2(a.x, (a.y & 0xFFFFFu) | (u32((a.y & 0x7FF00000u) != 0u) << 20u));
    return u64_shl(fraction, u64_leadingzeros(fraction).x - 11u);
}

fn f64_scale(a: vec2<u32>) -> i32 {
    let field = i32(f64_abs(a).y >> 20u);
    return select(field - 1075, -1063 - i32(u64_leadingzeros(f64_abs(a)).x), field == 0);
}

// The nearest double to `size` times two to the `scale`.
fn f64_pack(is_negative: bool, scale: i32, size: vec2<u32>) -> vec2<u32> {
    let zeros = u64_leadingzeros(size).x;
    let field = scale + 1085 - i32(zeros);
    var bits = u64_shr_rounded(
        u64_shl(size, zeros),
        11u + u32(max(-field, 0)),
    ) + vec2(0u, u32(clamp(field, 0, 2047)) << 20u);
    bits = select(
        select(bits, vec2(0u, 0x7FF00000u), bits.y >= 0x7FF00000u),
        vec2(0u),
        zeros == 64u,
    );
    return vec2(bits.x, bits.y | (u32(is_negative) << 31u));
}

fn f64_eq(a: vec2<u32>, b: vec2<u32>) -> bool {
    return (u64_eq(a, b) && !f64_is_nan(a)) || f64_is_zero(a | b);
}

fn f64_lt(a: vec2<u32>, b: vec2<u32>) -> bool {
    if f64_is_nan(a) || f64_is_nan(b) || f64_is_zero(a | b) { return false; }
    return select(i64_lt(a, b), u64_lt(b, a), u64_is_negative(a & b));
}

fn f64_le(a: vec2<u32>, b: vec2<u32>) -> bool { return f64_lt(a, b) || f64_eq(a, b); }

fn f64_min(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return select(a, b, f64_lt(b, a) || f64_is_nan(a));
}

fn f64_max(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return select(a, b, f64_lt(a, b) || f64_is_nan(a));
}

fn f64_add(x: vec2<u32>, y: vec2<u32>) -> vec2<u32> {
    let swaps = u64_lt(f64_abs(x), f64_abs(y));
    let a = select(x, y, swaps);
    let b = select(y, x, swaps);
    if !f64_is_finite(a) { return select(a, f64_nan(), u64_eq(a, f64_neg(b))); }
    if f64_is_zero(b) { return select(a, a & b, f64_is_zero(a)); }
    let large = u64_shl(f64_significand(a), 10u);
    let small = u64_shr_sticky(u64_shl(f64_significand(b), 10u), u32(f64_scale(a) - f64_scale(b)));
    let size = select(u64_add(large, small), u64_sub(large, small), u64_is_negative(a ^ b));
    return f64_pack(u64_is_negative(a) && any(size != vec2(0u)), f64_scale(a) - 10, size);
}

fn f64_sub(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> { return f64_add(a, f64_neg(b)); }

// The 106 bits of the significands' product.
fn f64_product(a: vec2<u32>, b: vec2<u32>) -> vec4<u32> {
    let x = f64_significand(a);
    let y = f64_significand(b);
    let low = u32_wide_mul(x.x, y.x);
    let middle = u64_add(u64_add(u32_wide_mul(x.x, y.y), u32_wide_mul(x.y, y.x)), vec2(low.y, 0u));
    return vec4(low.x, middle.x, u64_add(u32_wide_mul(x.y, y.y), vec2(middle.y, 0u)));
}

fn f64_mul(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    if !f64_is_finite(a) || !f64_is_finite(b) {
        return select(
            f64_infinity(a ^ b),
            f64_nan(),
            f64_is_nan(a) || f64_is_nan(b) || f64_is_zero(a) || f64_is_zero(b),
        );
    }
    let product = f64_product(a, b);
    return f64_pack(
        u64_is_negative(a ^ b),
        f64_scale(a) + f64_scale(b) + 42,
        u64_shl(product.zw, 22u) | u64_shr_sticky(product.xy, 42u),
    );
}

fn u128_shr_sticky(a: vec4<u32>, count: u32) -> vec4<u32> {
    if count >= 64u {
        return vec4(
            u64_shr_sticky(a.zw, count - 64u) | vec2(u32(any(a.xy != vec2(0u))), 0u),
            0u,
            0u,
        );
    }
    return vec4(
        u64_shr_sticky(a.xy, count) | u64_shl(u64_shl(a.zw, 1u), 63u - count),
        u64_shr(a.zw, count),
    );
}

fn f64_fma(a: vec2<u32>, b: vec2<u32>, c: vec2<u32>) -> vec2<u32> {
    if !f64_is_finite(a) || !f64_is_finite(b) || f64_is_zero(a) || f64_is_zero(b) {
        return f64_add(f64_mul(a, b), c);
    }
    if !f64_is_finite(c) { return c; }
    if f64_is_zero(c) { return f64_mul(a, b); }
    // Both terms are raised to about bit 124 of 128, then the lesser is lowered to the other's
    // scale.
    let product = f64_product(a, b);
    let scales = vec2(f64_scale(a) + f64_scale(b) - 20, f64_scale(c) - 72);
    let scale = max(scales.x, scales.y);
    var x = u128_shr_sticky(
        vec4(u64_shl(product.xy, 20u), u64_shl(product.zw, 20u) | u64_shr(product.xy, 44u)),
        u32(scale - scales.x),
    );
    var y = u128_shr_sticky(vec4(0u, 0u, u64_shl(f64_significand(c), 8u)), u32(scale - scales.y));
    let swaps = u64_lt(x.zw, y.zw) || (u64_eq(x.zw, y.zw) && u64_lt(x.xy, y.xy));
    let large = select(x, y, swaps);
    let small = select(y, x, swaps);
    let low = u64_add(x.xy, y.xy);
    let sum = vec4(low, u64_add(u64_add(x.zw, y.zw), vec2(u32(u64_lt(low, x.xy)), 0u)));
    let difference = vec4(
        u64_sub(large.xy, small.xy),
        u64_sub(u64_sub(large.zw, small.zw), vec2(u32(u64_lt(large.xy, small.xy)), 0u)),
    );
    let size = select(sum, difference, u64_is_negative(a ^ b ^ c));
    let excess = 64u - u64_leadingzeros(size.zw).x;
    return f64_pack(
        u64_is_negative(select(a ^ b, c, swaps)) && any(size != vec4(0u)),
        scale + i32(excess),
        u128_shr_sticky(size, excess).xy,
    );
}

fn f64_div(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    let neither_is_finite = !f64_is_finite(a) && !f64_is_finite(b);
    if f64_is_nan(a) || f64_is_nan(b) || f64_is_zero(a | b) || neither_is_finite {
        return f64_nan();
    }
    if !f64_is_finite(a) || f64_is_zero(b) { return f64_infinity(a ^ b); }
    let divisor = f64_significand(b);
    var rest = select(vec2(0u), f64_significand(a), f64_is_finite(b));
    var quotient = vec2(0u);
    for (var bit = 0; bit < 57; bit++) {
        let fits = !u64_lt(rest, divisor);
        rest = u64_shl(select(rest, u64_sub(rest, divisor), fits), 1u);
        quotient = u64_shl(quotient, 1u) | vec2(u32(fits), 0u);
    }
    return f64_pack(
        u64_is_negative(a ^ b),
        f64_scale(a) - f64_scale(b) - 56,
        quotient | vec2(u32(any(rest != vec2(0u))), 0u),
    );
}

fn f64_rem(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    if !f64_is_finite(a) || f64_is_nan(b) || f64_is_zero(b) { return f64_nan(); }
    if u64_lt(f64_abs(a), f64_abs(b)) { return a; }
    let divisor = f64_significand(b);
    var rest = f64_significand(a);
    for (var bit = f64_scale(a) - f64_scale(b); bit >= 0; bit--) {
        rest = u64_shl(select(u64_sub(rest, divisor), rest, u64_lt(rest, divisor)), 1u);
    }
    return f64_pack(u64_is_negative(a), f64_scale(b) - 1, rest);
}

fn f64_sqrt(a: vec2<u32>) -> vec2<u32> {
    if f64_is_zero(a) || u64_eq(a, vec2(0u, 0x7FF00000u)) { return a; }
    if u64_is_negative(a) || f64_is_nan(a) { return f64_nan(); }
    let odd = f64_scale(a) & 1;
    var digits = u64_shl(f64_significand(a), 10u + u32(odd));
    var rest = vec2(0u);
    var root = vec2(0u);
    for (var bit = 0; bit < 56; bit++) {
        rest = u64_shl(rest, 2u) | vec2(digits.y >> 30u, 0u);
        digits = u64_shl(digits, 2u);
        let trial = u64_shl(root, 2u) | vec2(1u, 0u);
        let fits = !u64_lt(rest, trial);
        rest = select(rest, u64_sub(rest, trial), fits);
        root = u64_shl(root, 1u) | vec2(u32(fits), 0u);
    }
    return f64_pack(
        false,
        (f64_scale(a) - odd) / 2 - 29,
        root | vec2(u32(any(rest != vec2(0u))), 0u),
    );
}

fn f64_ldexp(a: vec2<u32>, by: i32) -> vec2<u32> {
    return select(
        a,
        f64_pack(u64_is_negative(a), f64_scale(a) + clamp(by, -4000, 4000), f64_significand(a)),
        f64_is_finite(a),
    );
}

fn f64_exponent(a: vec2<u32>) -> i32 {
    return select(0, f64_scale(a) + 53, f64_is_finite(a) && !f64_is_zero(a));
}

fn f64_trunc(a: vec2<u32>) -> vec2<u32> {
    let places = -f64_scale(a);
    return select(
        a & u64_shl(vec2(0xFFFFFFFFu), u32(max(places, 0))),
        vec2(0u, a.y & 0x80000000u),
        places > 52,
    );
}

fn f64_floor(a: vec2<u32>) -> vec2<u32> {
    let whole = f64_trunc(a);
    return select(whole, f64_sub(whole, vec2(0u, 0x3FF00000u)), f64_lt(a, whole));
}

fn f64_ceil(a: vec2<u32>) -> vec2<u32> { return f64_neg(f64_floor(f64_neg(a))); }

// Adding two to the 52 leaves no room for a fraction.
fn f64_round(a: vec2<u32>) -> vec2<u32> {
    let large = vec2(0u, 0x43300000u);
    return select(
        a,
        f64_sub(f64_add(f64_abs(a), large), large) | vec2(0u, a.y & 0x80000000u),
        u64_lt(f64_abs(a), large),
    );
}

fn u64_to_f64(a: vec2<u32>) -> vec2<u32> { return f64_pack(false, 0, a); }

fn i64_to_f64(a: vec2<u32>) -> vec2<u32> { return f64_pack(u64_is_negative(a), 0, i64_abs(a)); }

fn u32_to_f64(x: u32) -> vec2<u32> { return u64_to_f64(u32_to_u64(x)); }

fn i32_to_f64(x: i32) -> vec2<u32> { return i64_to_f64(i32_to_u64(x)); }

fn f32_to_f64(x: f32) -> vec2<u32> {
    let bits = bitcast<u32>(x);
    let field = (bits >> 23u) & 0xFFu;
    if field == 0xFFu {
        return vec2(bits << 29u, (bits & 0x80000000u) | 0x7FF00000u | ((bits >> 3u) & 0xFFFFFu));
    }
    return f64_pack(
        bits >= 0x80000000u,
        max(i32(field), 1) - 150,
        vec2((bits & 0x7FFFFFu) | (u32(field != 0u) << 23u), 0u),
    );
}

fn f64_to_f32(a: vec2<u32>) -> f32 {
    return select(
        f32_pack(u64_is_negative(a), f64_scale(a), f64_significand(a)),
        bitcast<f32>(a.y | 0x7FC00000u),
        f64_is_nan(a),
    );
}

// Conversions to integers truncate and saturate, and take NaN as zero.
fn f64_to_u64(a: vec2<u32>) -> vec2<u32> {
    let scale = f64_scale(a);
    if u64_is_negative(a) || f64_is_nan(a) || scale < -52 { return vec2(0u); }
    if scale > 11 { return vec2(0xFFFFFFFFu); }
    return u64_shr(u64_shl(f64_significand(a), 11u), u32(11 - scale));
}

fn f64_to_i64(a: vec2<u32>) -> vec2<u32> {
    let size = f64_to_u64(f64_abs(a));
    if u64_is_negative(size) {
        return select(vec2(0xFFFFFFFFu, 0x7FFFFFFFu), vec2(0u, 0x80000000u), u64_is_negative(a));
    }
    return select(size, u64_neg(size), u64_is_negative(a));
}

fn f64_to_u32(a: vec2<u32>) -> u32 {
    let wide = f64_to_u64(a);
    return select(wide.x, 0xFFFFFFFFu, wide.y != 0u);
}

fn f64_to_i32(a: vec2<u32>) -> i32 {
    let size = f64_to_u32(f64_abs(a));
    return i32(select(min(size, 0x7FFFFFFFu), 0u - min(size, 0x80000000u), u64_is_negative(a)));
}
