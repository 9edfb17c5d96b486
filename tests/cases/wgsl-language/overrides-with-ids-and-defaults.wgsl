@id(0) override width: u32 = 8;
@id(17) override gain: f32;
@id(3) override height = 2u;
override bias: i32 = 1;
override mirror: bool = false;
override cells = width * height;
override offset = f32(max(bias, -2)) * gain;

@group(0) @binding(0) var<storage, read_write> out: array<f32>;

var<workgroup> tile: array<f32, cells>;
var<private> level = offset * 2;

@compute @workgroup_size(width, height)
fn main(@builtin(local_invocation_index) i: u32, @builtin(workgroup_id) group: vec3u) {
    level += f32(i + 10 * group.x) * gain;
    tile[i] = level;
    var source = i;
    if mirror {
        workgroupBarrier();
        source = cells - 1 - i;
    }
    out[group.x * cells + i] = tile[source];
}
