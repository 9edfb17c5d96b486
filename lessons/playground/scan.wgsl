// Edit this, or paste any kernel over it.
@group(0) @binding(0) var<storage> values: array<i32>;
@group(0) @binding(1) var<storage, read_write> sums: array<i32>;
var<workgroup> tile: array<i32, 16>;

// A running total: each round reaches twice as far back.
@compute @workgroup_size(16)
fn scan(@builtin(local_invocation_index) lane: u32) {
  tile[lane] = values[lane];
  for (var reach = 1u; reach < 16; reach *= 2) {
    workgroupBarrier();
    var earlier = 0;
    if lane >= reach { earlier = tile[lane - reach]; }
    workgroupBarrier();
    if lane >= reach { tile[lane] += earlier; }
  }
  sums[lane] = tile[lane];
}
