__global__ void sums(const unsigned *values, unsigned *out) {
  __shared__ unsigned total;
  unsigned lane = threadIdx.x;
  unsigned sum = values[blockIdx.x * 64 + lane];
  if (lane == 0) total = 0;
  __syncthreads();
  // Sum each warp, then add the sums to total.
  if (lane == 0) out[blockIdx.x] = total;
}
