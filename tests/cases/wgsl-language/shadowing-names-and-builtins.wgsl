@group(0) @binding(0) var<storage, read_write> out: array<array<i32, 6>>;

const x = 1000;

// Takes the place of the built-in in this module.
fn step(x: i32) -> i32 {
    return x + 1;
}

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) i: u32) {
    out[i][0] = x;
    var x = x + i32(i);
    {
        let x = x * 2;
        out[i][1] = x;
    }
    for (var x = 0; x < 3; x++) {
        let x = step(x) * 10;
        out[i][2] += x;
    }
    if i > 1 {
        x++;
        var x = 7;
        x++;
        out[i][3] = x;
    }
    let max = max(x, 1002);
    let f32 = max - 1000;
    out[i][4] = x;
    out[i][5] = f32;
}
