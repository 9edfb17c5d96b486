@group(0) @binding(0) var<storage, read> table: array<array<u32, 4>, 3>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;

// Sums each row.
@compute @workgroup_size(3)
fn main(@builtin(local_invocation_index) i: u32) {
    for (var column = 0u; column < 4; column++) {
        sums[i] += table[i][column];
    }
}
