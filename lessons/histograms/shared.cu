__global__ void histogram(const unsigned *values,
                          unsigned *bins) {
  __shared__ unsigned tally[4];
  unsigned lane = threadIdx.x;
  if (lane < 4) tally[lane] = 0;
  __syncthreads();
  unsigned i = blockIdx.x * blockDim.x + lane;
  unsigned bin = values[i] / 10;
  atomicAdd(&tally[bin], 1);
  __syncthreads();
  if (lane < 4) {
    atomicAdd(&bins[lane], tally[lane]);
  }
}
