__global__ void join(const unsigned *digits, unsigned *number) {
  __shared__ unsigned tile[8], scale[8];
  unsigned lane = threadIdx.x;
  tile[lane] = digits[lane];
  scale[lane] = 10;
  __syncthreads();
  for (unsigned stride = 1; stride < 8; stride *= 2) {
    if (lane % (2 * stride) == 0) {
      unsigned right = lane + stride;
      tile[lane] = tile[lane] * scale[right] + tile[right];
      scale[lane] *= scale[right];
    }
    __syncthreads();
  }
  if (lane == 0) *number = tile[0];
}
