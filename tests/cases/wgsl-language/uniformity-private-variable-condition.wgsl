@group(0) @binding(0) var<storage, read_write> out: array<u32>;

var<private> rounds: u32;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
    rounds = 2;
    if rounds > 0 {
        workgroupBarrier();
    }
    out[i] = i;
}
