@group(0) @binding(0) var<storage, read_write> signed: array<atomic<i32>>;
@group(0) @binding(1) var<storage, read_write> old_signed: array<array<i32, 11>>;
@group(0) @binding(2) var<storage, read_write> old_unsigned: array<array<u32, 6>>;

var<workgroup> unsigned: array<atomic<u32>, 3>;

@compute @workgroup_size(3)
fn main(@builtin(local_invocation_index) i: u32) {
    let s = &signed[i];
    let missed = atomicCompareExchangeWeak(s, 12345, 0);
    old_signed[i] = array(missed.old_value, i32(missed.exchanged), atomicAdd(s, 3), atomicSub(s, 1),
                          atomicMax(s, -4), atomicMin(s, 6), atomicAnd(s, -2), atomicOr(s, 16),
                          atomicXor(s, -1), atomicExchange(s, i32(i)), atomicLoad(s));

    let u = &unsigned[i];
    old_unsigned[i][0] = atomicSub(u, i);
    old_unsigned[i][1] = atomicMax(u, 7u);
    old_unsigned[i][2] = atomicMin(u, 0x80000000u);
    old_unsigned[i][3] = atomicLoad(u);
    atomicStore(u, 40 + i);
    loop {
        let attempt = atomicCompareExchangeWeak(u, 40 + i, 50 + i);
        if attempt.exchanged {
            old_unsigned[i][4] = attempt.old_value;
            break;
        }
    }
    old_unsigned[i][5] = atomicLoad(u);
}
