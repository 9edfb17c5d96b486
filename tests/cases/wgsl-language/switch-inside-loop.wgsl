@group(0) @binding(0) var<storage, read_write> out: array<i32>;

const SKIP = 3;

fn score(start: i32) -> i32 {
    var total = 0;
    for (var k = start; k < start + 3; k++) {
        switch k {
            case -2, -1: {
                total -= 7;
            }
            case 0, default, 1 {
                total += 1;
            }
            case SKIP {
                continue;
            }
            case SKIP + 1, {
                if start % 2 == 0 {
                    break;
                }
                switch u32(total) {
                    case 0u { total = 50; }
                    default { total = 60; }
                }
            }
            case 7 {
                return -total;
            }
        }
        total *= 2;
    }
    return total;
}

@compute @workgroup_size(10)
fn main(@builtin(local_invocation_index) i: u32) {
    out[i] = score(i32(i) - 3);
}
