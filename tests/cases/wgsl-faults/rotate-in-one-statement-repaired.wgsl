@group(0) @binding(0) var<storage, read_write> ring: array<u32, 8>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
    let next = ring[(i + 1) % 8];
    storageBarrier();
    ring[i] = next;
}
