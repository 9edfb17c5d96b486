// n is at most 8.
__global__ void pairs(const unsigned *values, unsigned *sums,
                      unsigned n) {
  __shared__ unsigned tile[8];
  unsigned lane = threadIdx.x;
  if (lane < n) {
    tile[lane] = values[lane];
  }
  __syncthreads();
  if (lane < n) {
    sums[lane] = tile[lane] + tile[(lane + 1) % n];
  }
}
