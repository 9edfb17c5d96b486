__global__ void rotate_groups(int *values, unsigned shift,
                              unsigned n) {
  __shared__ int tile[64];
  unsigned lane = threadIdx.x;
  unsigned i = blockIdx.x * 64 + lane;
  tile[lane] = values[i];
  // This puts each value back where it was. Rotate them.
  values[i] = tile[lane];
}
