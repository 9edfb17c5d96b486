@group(0) @binding(0) var<storage, read> table: array<array<u32, 4>>;
@group(0) @binding(1) var<storage, read_write> row_totals: array<u32>;
@group(0) @binding(2) var<storage, read_write> grand_total: u32;

@compute @workgroup_size(8)
fn sum_rows(@builtin(global_invocation_id) id: vec3u) {
  // Phase one: a row each.
  let row = table[id.x];
  row_totals[id.x] = row[0] + row[1] + row[2] + row[3];
}

@compute @workgroup_size(8)
fn sum_totals(@builtin(global_invocation_id) id: vec3u) {
  // Phase two: all rows are done, so add them up.
  if (id.x == 0u) {
    var sum = 0u;
    for (var r = 0u; r < arrayLength(&row_totals); r++) {
      sum += row_totals[r];
    }
    grand_total = sum;
  }
}
