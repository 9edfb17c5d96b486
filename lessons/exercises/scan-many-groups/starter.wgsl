@group(0) @binding(0) var<storage> values: array<i32>;
@group(0) @binding(1) var<storage, read_write> out: array<i32>;
@group(0) @binding(2) var<storage, read_write> totals: array<i32>;
@group(0) @binding(3) var<uniform> n: u32;
var<workgroup> tile: array<i32, 16>;

// Every lane calls this, and gets the sum up to its own value.
fn scan(lane: u32, value: i32) -> i32 {
  tile[lane] = value;
  for (var reach = 1u; reach < 16; reach *= 2) {
    workgroupBarrier();
    var before = 0;
    if lane >= reach { before = tile[lane - reach]; }
    workgroupBarrier();
    tile[lane] += before;
  }
  return tile[lane];
}

@compute @workgroup_size(16)
fn scan_groups(@builtin(local_invocation_index) lane: u32,
               @builtin(workgroup_id) group: vec3u,
               @builtin(global_invocation_id) id: vec3u) {
  var value = 0;
  if id.x < n { value = values[id.x]; }
  let sum = scan(lane, value);
  if id.x < n { out[id.x] = sum; }
  // Store the workgroup's total here.
}

@compute @workgroup_size(16)
fn scan_totals(@builtin(local_invocation_index) lane: u32) {
  // Scan the totals here.
}

@compute @workgroup_size(16)
fn add_totals(@builtin(workgroup_id) group: vec3u,
              @builtin(global_invocation_id) id: vec3u) {
  // Add what the earlier workgroups come to here.
}
