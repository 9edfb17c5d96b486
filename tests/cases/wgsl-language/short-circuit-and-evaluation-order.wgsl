@group(0) @binding(0) var<storage, read_write> out: array<array<u32, 7>>;

var<private> trace: u32;

fn note(digit: u32) -> u32 {
    trace = trace * 10 + digit;
    return digit;
}

fn bit(i: u32, digit: u32) -> bool {
    return ((i >> (note(digit) - 1)) & 1) == 1;
}

fn take(result: bool) -> u32 {
    let seen = trace * 10 + u32(result);
    trace = 0;
    return seen;
}

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
    out[i][0] = take(bit(i, 1) && bit(i, 2) && bit(i, 3));
    out[i][1] = take(bit(i, 1) || (bit(i, 2) && !bit(i, 3)));
    out[i][2] = take((bit(i, 1) & bit(i, 2)) | bit(i, 3));
    out[i][3] = take(select(bit(i, 3), bit(i, 2), bit(i, 1)));

    var cells = array(0u, 10u, 20u);
    cells[note(1)] += note(2);
    cells[note(2)] = note(3);
    out[i][4] = take(cells[1] == 12);
    out[i][5] = trace + note(4) + trace;
    // The guard keeps the index inside the array.
    out[i][6] = u32(i < 3 && cells[i] > 0);
}
