// Each work-group's inclusive prefix sums.
kernel void run(global const uint *values, global uint *out) {
  local uint tile[128];
  size_t lane = get_local_id(0);
  tile[lane] = values[get_global_id(0)];
  for (size_t reach = 1; reach < get_local_size(0); reach <<= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    uint before = lane >= reach ? tile[lane - reach] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    tile[lane] += before;
  }
  out[get_global_id(0)] = tile[lane];
}
