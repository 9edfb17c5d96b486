__global__ void pairs(const unsigned *values, unsigned *sums) {
  __shared__ unsigned tile[8];
  unsigned lane = threadIdx.x;
  tile[lane] = values[lane];
  __syncthreads(); // All have written.
  unsigned right = tile[(lane + 1) % 8];
  __syncthreads(); // All have read.
  tile[lane] += right;
  sums[lane] = tile[lane];
}
