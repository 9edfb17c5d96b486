__global__ void histogram(const unsigned *values,
                          unsigned *bins) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned bin = values[i] / 10;
  atomicAdd(&bins[bin], 1);
}
