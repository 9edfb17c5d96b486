@group(0) @binding(0) var<storage> values: array<f32>;
@group(0) @binding(1) var<storage, read_write> total: f32;

@compute @workgroup_size(1)
fn sum() {
  var part = values[0];
  for (var i = 1u; i < arrayLength(&values); i++) {
    part += values[i];
  }
  total = part;
}
