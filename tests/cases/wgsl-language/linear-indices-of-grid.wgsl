requires linear_indexing;

@group(0) @binding(0) var<storage, read_write> out: array<u32>;

@compute @workgroup_size(3, 2)
fn main(@builtin(global_invocation_index) at: u32, @builtin(workgroup_index) group: u32,
        @builtin(local_invocation_index) i: u32) {
    out[at] = group * 100 + i;
}
