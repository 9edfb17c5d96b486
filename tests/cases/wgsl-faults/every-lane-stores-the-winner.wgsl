@group(0) @binding(0) var<storage, read> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> found: u32;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
    if values[i] == 7 {
        found = i;
    }
}
