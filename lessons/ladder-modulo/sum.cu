__global__ void sum(const unsigned *values, unsigned *total) {
  __shared__ unsigned tile[256];
  unsigned lane = threadIdx.x;
  tile[lane] = values[lane];
  __syncthreads();
  for (unsigned stride = 1; stride < 256; stride *= 2) {
    if (lane % (2 * stride) == 0) {
      tile[lane] += tile[lane + stride];
    }
    __syncthreads();
  }
  if (lane == 0) *total = tile[0];
}
