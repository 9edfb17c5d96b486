requires uniform_buffer_standard_layout;

struct Shift {
    by: i32,
}

struct Table {
    steps: array<u32, 5>,
    shift: Shift,
    turn: mat2x2f,
}

@group(0) @binding(3) var<uniform> table: Table;
@group(1) @binding(0) var<storage, read_write> out: array<vec2f>;

@compute @workgroup_size(5)
fn main(@builtin(local_invocation_index) i: u32) {
    let copy = table.steps;
    out[i] = table.turn * vec2(f32(table.steps[i]), f32(i32(copy[4 - i]) + table.shift.by));
}
