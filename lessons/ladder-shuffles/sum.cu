__global__ void sum(const unsigned *values, unsigned *total) {
  __shared__ unsigned tile[4];
  unsigned lane = threadIdx.x;
  unsigned part = values[lane] + values[lane + 128];
  for (unsigned stride = 16; stride > 0; stride /= 2) {
    part += __shfl_xor_sync(0xffffffff, part, stride);
  }
  if (lane % 32 == 0) tile[lane / 32] = part;
  __syncthreads();
  if (lane == 0) {
    for (unsigned w = 1; w < 128 / 32; w++) part += tile[w];
    *total = part;
  }
}
