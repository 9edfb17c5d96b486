@group(0) @binding(0) var<storage, read> ring: array<i32>;
@group(0) @binding(1) var<storage, read_write> change: array<i32>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
    let left = (i32(i) + 8 - 1) % 8;
    change[i] = ring[i] - ring[left];
}
