__global__ void sum(const unsigned *values, unsigned *total) {
  __shared__ unsigned tile[16];
  unsigned lane = threadIdx.x;
  tile[lane] = values[lane];
  __syncthreads();
  for (unsigned stride = 8; stride > 0; stride /= 2) {
    if (lane < stride) {
      tile[lane] += tile[lane + stride];
    }
    __syncthreads();
  }
  if (lane == 0) *total = tile[0];
}
