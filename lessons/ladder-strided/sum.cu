__global__ void sum(const unsigned *values, unsigned *total) {
  __shared__ unsigned tile[256];
  unsigned lane = threadIdx.x;
  tile[lane] = values[lane];
  __syncthreads();
  for (unsigned stride = 1; stride < 256; stride *= 2) {
    unsigned i = 2 * stride * lane;
    if (i < 256) {
      tile[i] += tile[i + stride];
    }
    __syncthreads();
  }
  if (lane == 0) *total = tile[0];
}
