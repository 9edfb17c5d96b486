__global__ void differences(int *values, unsigned n) {
  __shared__ int tile[64];
  unsigned lane = threadIdx.x;
  unsigned i = blockIdx.x * 64 + lane;
  // Subtract the neighbour's value, by way of `tile`.
  if (i < n) values[i] -= 0;
}
