__global__ void compact(const unsigned *values, unsigned *out,
                        unsigned *kept) {
  __shared__ unsigned tile[8];
  unsigned lane = threadIdx.x;
  unsigned value = values[lane];
  unsigned keep = value > 50;
  tile[lane] = keep;
  __syncthreads();
  for (unsigned stride = 1; stride < 8; stride *= 2) {
    unsigned left = 0;
    if (lane >= stride) left = tile[lane - stride];
    __syncthreads();
    tile[lane] += left;
    __syncthreads();
  }
  unsigned slot = tile[lane] - keep;
  if (keep == 1) out[slot] = value;
  if (lane >= tile[7]) out[lane] = 0;
  if (lane == 7) *kept = tile[7];
}
