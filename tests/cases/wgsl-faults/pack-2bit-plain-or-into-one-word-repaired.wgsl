@group(0) @binding(0) var<storage, read> bases: array<u32>;
@group(0) @binding(1) var<storage, read_write> words: array<u32>;

var<workgroup> word: atomic<u32>;

@compute @workgroup_size(16)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(local_invocation_index) t: u32) {
    let code = bases[wid.x * 16u + t] & 3u;

    // Every lane has its own two bits.
    atomicOr(&word, code << (2u * t));
    workgroupBarrier();

    if (t == 0u) {
        words[wid.x] = atomicLoad(&word);
    }
}
