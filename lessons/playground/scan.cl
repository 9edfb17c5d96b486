// Edit this, or paste any kernel over it.
// A running total: each round reaches twice as far back.
__kernel void scan(__global const int *values, __global int *sums) {
  __local int tile[16];
  int lane = get_local_id(0);
  tile[lane] = values[lane];
  for (int reach = 1; reach < 16; reach *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    int earlier = lane >= reach ? tile[lane - reach] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane >= reach) tile[lane] += earlier;
  }
  sums[lane] = tile[lane];
}
