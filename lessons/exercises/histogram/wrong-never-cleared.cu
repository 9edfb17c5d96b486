// Fails: uninitialized-read
__global__ void histogram(const unsigned *values,
                          unsigned *bins, unsigned n) {
  __shared__ unsigned own[10];
  unsigned lane = threadIdx.x;
  unsigned i = blockIdx.x * 64 + lane;
  if (i < n) atomicAdd(&own[values[i] / 10], 1u);
  __syncthreads();
  if (lane < 10) atomicAdd(&bins[lane], own[lane]);
}
