__global__ void sums(const unsigned *values, unsigned *out) {
  __shared__ unsigned tile[64];
  unsigned lane = threadIdx.x;
  tile[lane] = values[blockIdx.x * 64 + lane];
  // Add up the tile here.
  if (lane == 0) out[blockIdx.x] = tile[0];
}
