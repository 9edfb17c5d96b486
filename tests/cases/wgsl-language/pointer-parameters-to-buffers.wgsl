requires unrestricted_pointer_parameters;

@group(0) @binding(0) var<uniform> gains: vec4u;
@group(0) @binding(1) var<storage, read> short: array<u32>;
@group(0) @binding(2) var<storage, read> long: array<u32>;
@group(0) @binding(3) var<storage, read_write> out: array<vec2u>;

var<workgroup> rows: array<array<u32, 4>, 2>;

fn strided_sum(values: ptr<storage, array<u32>>, start: u32) -> u32 {
    var sum = 0u;
    for (var k = start; k < arrayLength(values); k += 4) {
        sum += (*values)[k];
    }
    return sum;
}

fn put(row: ptr<workgroup, array<u32, 4>>, at: u32, value: u32) {
    row[at] = value;
}

fn emit(to: ptr<storage, vec2u, read_write>, gain: ptr<uniform, vec4u>, at: u32) {
    *to = vec2(rows[0][at], rows[1][at]) * (*gain)[at];
}

@compute @workgroup_size(4)
fn main(@builtin(local_invocation_index) i: u32) {
    put(&rows[i % 2], i, strided_sum(&short, i));
    put(&rows[1 - i % 2], i, strided_sum(&long, i));
    workgroupBarrier();
    emit(&out[i], &gains, 3 - i);
}
