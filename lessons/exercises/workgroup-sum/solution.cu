__global__ void sums(const unsigned *values, unsigned *out) {
  __shared__ unsigned tile[64];
  unsigned lane = threadIdx.x;
  tile[lane] = values[blockIdx.x * 64 + lane];
  for (unsigned stride = 32; stride > 0; stride /= 2) {
    __syncthreads();
    if (lane < stride) tile[lane] += tile[lane + stride];
  }
  if (lane == 0) out[blockIdx.x] = tile[0];
}
