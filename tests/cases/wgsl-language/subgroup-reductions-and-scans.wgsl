enable subgroups;

@group(0) @binding(0) var<storage, read> values: array<i32>;
@group(0) @binding(1) var<storage, read_write> ints: array<array<i32, 8>>;
@group(0) @binding(2) var<storage, read_write> bits: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> floats: array<vec4f>;

@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) i: u32) {
    let v = values[i];
    ints[i] = array(subgroupAdd(v), subgroupInclusiveAdd(v), subgroupExclusiveAdd(v), subgroupMin(v),
                    subgroupMul(v), subgroupInclusiveMul(v), subgroupExclusiveMul(v), subgroupMax(v));
    let u = u32(v);
    bits[i] = vec4(subgroupAnd(u | 8), subgroupOr(u & 0xFF), subgroupXor(u), subgroupMax(u));
    let x = f32(v) * 0.5;
    floats[i] = vec4(subgroupInclusiveAdd(vec2(x, 1)), subgroupExclusiveMul(x), subgroupMin(x));
}
