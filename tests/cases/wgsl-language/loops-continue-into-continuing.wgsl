@group(0) @binding(0) var<storage, read_write> out: array<vec4u>;

fn halve(n: ptr<function, u32>) {
    *n /= 2;
}

@compute @workgroup_size(7)
fn main(@builtin(local_invocation_index) i: u32) {
    var result = vec4u();
    var k = 0u;
    loop {
        let stride = 1 + k % 2;
        if (k + i) % 3 == 0 {
            continue;
        }
        var j = 0u;
        while true {
            j++;
            if j > k { break; }
            if j == 2 { continue; }
            result.x += j;
        }
        continuing {
            k += stride;
            result.y++;
            break if k > 2 * i;
        }
    }
    for (var n = i * 9; n > 0; halve(&n)) {
        result.z++;
    }
    for (;;) {
        if result.w * result.w >= i { break; }
        result.w++;
    }
    out[i] = result;
}
