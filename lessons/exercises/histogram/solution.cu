__global__ void histogram(const unsigned *values,
                          unsigned *bins, unsigned n) {
  __shared__ unsigned own[10];
  unsigned lane = threadIdx.x;
  unsigned i = blockIdx.x * 64 + lane;
  if (lane < 10) own[lane] = 0;
  __syncthreads();
  if (i < n) atomicAdd(&own[values[i] / 10], 1u);
  __syncthreads();
  if (lane < 10) atomicAdd(&bins[lane], own[lane]);
}
