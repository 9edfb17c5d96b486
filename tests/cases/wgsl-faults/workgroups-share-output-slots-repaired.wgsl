@group(0) @binding(0) var<storage, read_write> squares: array<u32>;

@compute @workgroup_size(8)
fn main(@builtin(global_invocation_id) global: vec3u, @builtin(local_invocation_id) local: vec3u) {
    squares[global.x] = global.x * global.x;
}
