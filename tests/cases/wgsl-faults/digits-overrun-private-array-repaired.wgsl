@group(0) @binding(0) var<storage, read> numbers: array<u32>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;

var<private> digits: array<u32, 10>;

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) i: u32) {
    var count = 0u;
    for (var n = numbers[i]; n > 0; n /= 10) {
        digits[count] = n % 10;
        count++;
    }
    for (var k = 0u; k < count; k++) {
        sums[i] += digits[k];
    }
}
