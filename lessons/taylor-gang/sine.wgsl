@group(0) @binding(0) var<storage> angles: array<f32>;
@group(0) @binding(1)
var<storage, read_write> sines: array<f32>;

// x - x^3/3! + x^5/5! - x^7/7!
fn series(x: f32) -> f32 {
  var term = x;
  var sum = x;
  for (var k = 2; k < 8; k += 2) {
    term *= -x * x / f32(k * (k + 1));
    sum += term;
  }
  return sum;
}

@compute @workgroup_size(8)
fn sine(@builtin(local_invocation_index) lane: u32) {
  for (var i = lane; i < arrayLength(&angles); i += 8) {
    let angle = angles[i];
    sines[i] = series(angle);
  }
}
