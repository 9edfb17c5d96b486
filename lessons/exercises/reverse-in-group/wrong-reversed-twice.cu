// Fails: wrong-output
__global__ void reverse_groups(int *values, unsigned n) {
  __shared__ int tile[64];
  unsigned lane = threadIdx.x;
  unsigned i = blockIdx.x * 64 + lane;
  tile[63 - lane] = values[i];
  __syncthreads();
  values[i] = tile[63 - lane];
}
