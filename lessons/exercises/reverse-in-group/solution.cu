__global__ void reverse_groups(int *values, unsigned n) {
  __shared__ int tile[64];
  unsigned lane = threadIdx.x;
  unsigned i = blockIdx.x * 64 + lane;
  tile[lane] = values[i];
  __syncthreads();
  values[i] = tile[63 - lane];
}
