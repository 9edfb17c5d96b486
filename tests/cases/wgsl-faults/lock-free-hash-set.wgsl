@group(0) @binding(0) var<storage, read> keys: array<u32>;
@group(0) @binding(1) var<storage, read_write> slots: array<atomic<u32>, 32>;
@group(0) @binding(2) var<storage, read_write> distinct: array<atomic<u32>, 2>;   // their count and their sum

@compute @workgroup_size(16)
fn insert(@builtin(global_invocation_id) id: vec3u) {
    let key = keys[id.x] + 1;   // 0 marks an empty slot
    var at = (key * key) % 32;
    loop {
        let attempt = atomicCompareExchangeWeak(&slots[at], 0u, key);
        if attempt.exchanged {
            atomicAdd(&distinct[0], 1u);
            atomicAdd(&distinct[1], key);
            return;
        }
        if attempt.old_value == key {
            return;
        }
        // A weak exchange may fail on an empty slot, which is then tried again.
        if attempt.old_value != 0 {
            at = (at + 1) % 32;
        }
    }
}

// Where each key landed depends on timing, so the table is not kept.
@compute @workgroup_size(32)
fn clear(@builtin(local_invocation_index) i: u32) {
    atomicStore(&slots[i], 0u);
}
