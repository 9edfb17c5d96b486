struct Stack {
    items: array<i32, 3>,
    size: u32,
    used: bool,
}

@group(0) @binding(0) var<storage, read_write> out: array<array<i32, 6>>;

fn pushed(stack: Stack, item: i32) -> Stack {
    var result = stack;
    result.items[result.size] = item;
    result.size++;
    result.used = true;
    return result;
}

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) i: u32) {
    var stack: Stack;
    let empty = stack;
    var fresh_total = 0;
    for (var k = 0u; k < i; k++) {
        var fresh = array(0, 0);
        fresh[k % 2] += 5;
        fresh_total += fresh[0] + fresh[1];
        stack = pushed(stack, i32(10 * i + k));
    }
    stack.items = array(stack.items[2], stack.items[0], stack.items[1]);
    out[i] = array(stack.items[0], stack.items[1], stack.items[2],
                   i32(stack.used) + 2 * i32(empty.used), pushed(empty, 9).items[i % 3], fresh_total);
}
