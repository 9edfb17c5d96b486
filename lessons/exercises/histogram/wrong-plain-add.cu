// Fails: data-race
__global__ void histogram(const unsigned *values,
                          unsigned *bins, unsigned n) {
  unsigned i = blockIdx.x * 64 + threadIdx.x;
  if (i < n) bins[values[i] / 10]++;
}
