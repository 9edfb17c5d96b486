// Edit this, or paste any kernel or whole .cu file over it.
// A running total: each round reaches twice as far back.
__global__ void scan(const int *values, int *sums) {
  int lane = threadIdx.x;
  int total = values[lane];
  for (int reach = 1; reach < 16; reach *= 2) {
    int earlier = __shfl_up_sync(0xFFFF, total, reach);
    if (lane >= reach) total += earlier;
  }
  sums[lane] = total;
}
