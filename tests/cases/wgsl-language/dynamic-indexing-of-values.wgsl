@group(0) @binding(0) var<storage, read_write> out: array<array<f32, 8>>;

const WEIGHTS = array(0.5, 1.5, 2.5, 3.5, 4.5, 5.5);
const CORNERS = array(array(vec2f(1, 2), vec2f(3, 4)), array(vec2f(5, 6), vec2f(7, 8)));
const BASIS = mat3x2f(1, 2, 3, 4, 5, 6);

@compute @workgroup_size(6)
fn main(@builtin(local_invocation_index) i: u32) {
    let x = f32(i);
    let powers = array(1, x, x * x);
    let v = vec4(x, x + 10, x + 20, x + 30);
    let m = BASIS * x;

    var grid: mat2x3f;
    grid[i % 2] = v.xyz;
    grid[1 - i32(i % 2)][i % 3] = -1;
    var w = v;
    w[i % 4] *= 2;

    out[i] = array(WEIGHTS[5 - i], CORNERS[i / 4][i / 2 % 2][i % 2], BASIS[i / 2][i % 2], powers[i % 3],
                   v[3 - i32(i % 4)], m[i % 3].y, dot(grid * vec2(1, 100), vec3(1, 2, 3)), dot(w, vec4(1)));
}
