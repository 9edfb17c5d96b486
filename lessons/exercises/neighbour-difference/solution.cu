__global__ void differences(int *values, unsigned n) {
  __shared__ int tile[64];
  unsigned lane = threadIdx.x;
  unsigned i = blockIdx.x * 64 + lane;
  if (i < n) tile[lane] = values[i];
  __syncthreads();
  if (i < n && lane > 0)
    values[i] = tile[lane] - tile[lane - 1];
}
