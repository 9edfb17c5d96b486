// Helpers for printed kernels. Blank lines separate them, and each is printed only where it is used.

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
