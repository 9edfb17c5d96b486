// Fails: out-of-bounds
__global__ void rotate_groups(int *values, unsigned shift,
                              unsigned n) {
  __shared__ int tile[64];
  unsigned lane = threadIdx.x;
  unsigned i = blockIdx.x * 64 + lane;
  tile[lane] = values[i];
  __syncthreads();
  int from = (int)lane - (int)shift;
  values[i] = tile[from % 64];
}
