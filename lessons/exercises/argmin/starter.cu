__global__ void argmin(const int *values, unsigned *out,
                       unsigned n) {
  __shared__ unsigned tile[64];
  unsigned lane = threadIdx.x;
  unsigned i = blockIdx.x * 64 + lane;
  tile[lane] = i;
  // Bring the index of the least value to tile[0] here.
  if (lane == 0) out[blockIdx.x] = tile[0];
}
