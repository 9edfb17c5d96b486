@group(0) @binding(0) var<storage, read> vs: array<vec4i>;
@group(0) @binding(1) var<storage, read_write> out: array<array<vec4i, 6>>;

@compute @workgroup_size(3)
fn main(@builtin(local_invocation_index) i: u32) {
    var v = vs[i];
    let above = v > v.wzyx;
    let odd = (v & vec4(1)) != vec4i();
    out[i][0] = vec4(v.bgr.xy, 100 - v.aa);
    out[i][1] = select(v % 3, -v * 2, above | !odd);
    out[i][2] = vec4i(vec4(any(above), all(odd), all(v == v.xxxx), any(above & odd)));
    out[i][3] = select(v << vec4u(0, 1, 2, 3), 60 / v, v.x < 0);
    v.y += v.x;
    v.z--;
    v *= 2;
    v = v.yzwx;
    out[i][4] = v;
    out[i][5] = vec4(v.x, vec2i(v.yz <= v.zy), v[3]);
}
