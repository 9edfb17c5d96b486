// 64-bit integers as pairs of words, low first. Blank lines separate the helpers, and each is
// printed only where used.

fn u32_to_u64(x: u32) -> vec2<u32> { return vec2(x, 0u); }

fn i32_to_u64(x: i32) -> vec2<u32> { return vec2(u32(x), u32(x >> 31u)); }

fn u64_is_negative(a: vec2<u32>) -> bool { return a.y >= 0x80000000u; }

fn u64_eq(a: vec2<u32>, b: vec2<u32>) -> bool { return all(a == b); }

fn u64_lt(a: vec2<u32>, b: vec2<u32>) -> bool { return a.y < b.y || (a.y == b.y && a.x < b.x); }

fn i64_lt(a: vec2<u32>, b: vec2<u32>) -> bool {
    return i32(a.y) < i32(b.y) || (a.y == b.y && a.x < b.x);
}

fn u64_add(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return vec2(a.x + b.x, a.y + b.y + u32(a.x + b.x < a.x));
}

fn u64_sub(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return vec2(a.x - b.x, a.y - b.y - u32(a.x < b.x));
}

fn u64_neg(a: vec2<u32>) -> vec2<u32> { return u64_sub(vec2(0u), a); }

fn u64_abs(a: vec2<u32>) -> vec2<u32> { return a; }

fn i64_abs(a: vec2<u32>) -> vec2<u32> { return select(a, u64_neg(a), u64_is_negative(a)); }

fn u32_wide_mul(a: u32, b: u32) -> vec2<u32> {
    let middle = (a >> 16u) * (b & 0xFFFFu) + (((a & 0xFFFFu) * (b & 0xFFFFu)) >> 16u);
    let other = (a & 0xFFFFu) * (b >> 16u) + (middle & 0xFFFFu);
    return vec2(a * b, (a >> 16u) * (b >> 16u) + (middle >> 16u) + (other >> 16u));
}

fn u64_mul(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return u32_wide_mul(a.x, b.x) + vec2(0u, a.x * b.y + a.y * b.x);
}

fn u64_shl(a: vec2<u32>, count: u32) -> vec2<u32> {
    let n = count & 31u;
    return select(
        vec2(a.x << n, (a.y << n) | ((a.x >> 1u) >> (31u - n))),
        vec2(0u, a.x << n),
        (count & 32u) != 0u,
    );
}

fn u64_shr(a: vec2<u32>, count: u32) -> vec2<u32> {
    let n = count & 31u;
    return select(
        vec2((a.x >> n) | ((a.y << 1u) << (31u - n)), a.y >> n),
        vec2(a.y >> n, 0u),
        (count & 32u) != 0u,
    );
}

fn i64_shr(a: vec2<u32>, count: u32) -> vec2<u32> {
    return select(u64_shr(a, count), ~u64_shr(~a, count), u64_is_negative(a));
}

// The quotient, then the remainder. Dividing by zero gives the dividend and zero.
fn u64_divide(a: vec2<u32>, b: vec2<u32>) -> vec4<u32> {
    if (a.y | b.y) == 0u { return vec4(a.x / b.x, 0u, a.x % b.x, 0u); }
    if u64_eq(b, vec2(0u)) { return vec4(a, 0u, 0u); }
    var quotient = vec2(0u);
    var rest = a;
    for (var bit = i32(u64_leadingzeros(b).x) - i32(u64_leadingzeros(a).x); bit >= 0; bit--) {
        let part = u64_shl(b, u32(bit));
        let fits = !u64_lt(rest, part);
        rest = select(rest, u64_sub(rest, part), fits);
        quotient = u64_shl(quotient, 1u) | vec2(u32(fits), 0u);
    }
    return vec4(quotient, rest);
}

fn u64_div(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> { return u64_divide(a, b).xy; }

fn u64_rem(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> { return u64_divide(a, b).zw; }

fn i64_div(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    let size = u64_div(i64_abs(a), i64_abs(b));
    return select(size, u64_neg(size), u64_is_negative(a ^ b));
}

fn i64_rem(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    let size = u64_rem(i64_abs(a), i64_abs(b));
    return select(size, u64_neg(size), u64_is_negative(a));
}

fn u64_popcount(a: vec2<u32>) -> vec2<u32> {
    return vec2(countOneBits(a.x) + countOneBits(a.y), 0u);
}

fn u64_leadingzeros(a: vec2<u32>) -> vec2<u32> {
    return vec2(select(countLeadingZeros(a.y), 32u + countLeadingZeros(a.x), a.y == 0u), 0u);
}

fn u64_trailingzeros(a: vec2<u32>) -> vec2<u32> {
    return vec2(select(countTrailingZeros(a.x), 32u + countTrailingZeros(a.y), a.x == 0u), 0u);
}

fn u64_reversebits(a: vec2<u32>) -> vec2<u32> { return reverseBits(a.yx); }

// Shifts right, and sets the lowest bit if any that was set is lost, so that rounding can still see
// it.
fn u64_shr_sticky(a: vec2<u32>, count: u32) -> vec2<u32> {
    let kept = select(u64_shr(a, count), vec2(0u), count > 63u);
    return kept | vec2(u32(!u64_eq(u64_shl(kept, count), a)), 0u);
}

// Shifts right to the nearest whole number, ties going to the even one.
fn u64_shr_rounded(a: vec2<u32>, count: u32) -> vec2<u32> {
    let quarters = u64_shr_sticky(a, count - 2u);
    return u64_add(u64_shr(quarters, 2u), vec2((0xC8u >> (quarters.x & 7u)) & 1u, 0u));
}

// The nearest f32 to `size` times two to the `exponent`.
fn f32_pack(is_negative: bool, exponent: i32, size: vec2<u32>) -> f32 {
    let zeros = u64_leadingzeros(size).x;
    let field = exponent + 189 - i32(zeros);
    let rounded = u64_shr_rounded(u64_shl(size, zeros), 40u + u32(max(-field, 0))).x;
    let bits = select(
        min((u32(clamp(field, 0, 255)) << 23u) + rounded, 0x7F800000u),
        0u,
        zeros == 64u,
    );
    return bitcast<f32>(bits | (u32(is_negative) << 31u));
}

fn u64_to_f32(a: vec2<u32>) -> f32 { return f32_pack(false, 0, a); }

fn i64_to_f32(a: vec2<u32>) -> f32 { return f32_pack(u64_is_negative(a), 0, i64_abs(a)); }

fn f32_to_u64(x: f32) -> vec2<u32> { return f64_to_u64(f32_to_f64(x)); }

fn f32_to_i64(x: f32) -> vec2<u32> { return f64_to_i64(f32_to_f64(x)); }
