alias Row = array<f32, 2 * HALF>;

@group(0) @binding(0) var<storage, read_write> ints: array<i32, 8>;
@group(0) @binding(1) var<storage, read_write> words: vec4<u32>;
@group(0) @binding(2) var<storage, read_write> floats: Row;

/* Declarations at module scope /* like this one */ may come in any order. */
const HALF = BIG >> 38;
const BIG = 1 << 40;
const PRIMES = array(2, 3, 5, 7);
const_assert HALF == 4 && PRIMES[3] > PRIMES[0];

@compute @workgroup_size(1)
fn main(@builtin(local_invocation_index) i: u32) {
    const scale = vec2(1, 2.5);
    const_assert(scale.y > 2);
    var counted = 7;
    counted /= 2;
    ints = array(BIG / 1000000, -2147483648, 0x7FFFFFFFi, -7 / 2, -7 % 3, counted, max(1, PRIMES[2]), i32(2.9));
    words = vec4(0xFFFFFFFF, 4000000000 + 5, 1 << 31, countOneBits(0xF0u) + PRIMES[1]);
    floats = Row(1 / 2, 1 / 2., .5e1, 0x1.8p1, 3f, (1e30 * 1e30) / 1e58, 16777217.0 - 16777216.0, scale.y * sqrt(16));
}
