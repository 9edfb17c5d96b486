// The sum, minimum, maximum or OR of n values, at the speed of memory.
// `result` starts as the operation's identity.
enable subgroups;
const SUM = 0u; const MIN = 1u; const MAX = 2u; const OR = 3u;
override OPERATION = SUM;
override LANES = 256u;

@group(0) @binding(0) var<storage> values: array<vec4u>;
@group(0) @binding(1) var<uniform> n: u32;
@group(0) @binding(2) var<storage, read_write> result: atomic<u32>;
var<workgroup> parts: array<u32, LANES>;
var<workgroup> count: atomic<u32>;

fn join(a: vec4u, b: vec4u) -> vec4u {
  if OPERATION == MIN { return min(a, b); }
  if OPERATION == MAX { return max(a, b); }
  if OPERATION == OR { return a | b; }
  return a + b;
}

fn join_subgroup(own: u32) -> u32 {
  if OPERATION == MIN { return subgroupMin(own); }
  if OPERATION == MAX { return subgroupMax(own); }
  if OPERATION == OR { return subgroupOr(own); }
  return subgroupAdd(own);
}

fn publish(own: u32) {
  if OPERATION == MIN { atomicMin(&result, own); }
  if OPERATION == MAX { atomicMax(&result, own); }
  if OPERATION == OR { atomicOr(&result, own); }
  if OPERATION == SUM { atomicAdd(&result, own); }
}

@compute @workgroup_size(LANES)
fn reduce(@builtin(local_invocation_index) lane: u32,
          @builtin(workgroup_id) group: vec3u,
          @builtin(num_workgroups) groups: vec3u,
          @builtin(subgroup_invocation_id) place: u32) {
  let identity = vec4(select(0u, 0xFFFFFFFFu, OPERATION == MIN));
  var own = identity;
  // Four loads of 16 bytes are under way before any is needed.
  var i = group.x * 4 * LANES + lane;
  for (; i + 3 * LANES < n / 4; i += groups.x * 4 * LANES) {
    let early = join(values[i], values[i + LANES]);
    let late = join(values[i + 2 * LANES], values[i + 3 * LANES]);
    own = join(own, join(early, late));
  }
  for (; i < (n + 3) / 4; i += LANES) {
    let is_inside = 4 * i + vec4(0u, 1u, 2u, 3u) < vec4(n);
    own = join(own, select(identity, values[i], is_inside));
  }
  own = join(own, own.zwzw);
  let part = join_subgroup(join(own, own.yyyy).x);
  if place == 0 { parts[atomicAdd(&count, 1)] = part; }
  workgroupBarrier();
  if lane == 0 {
    var total = identity;
    for (var k = 0u; k < atomicLoad(&count); k++) { total = join(total, vec4(parts[k])); }
    publish(total.x);
  }
}
