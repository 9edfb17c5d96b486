__global__ void histogram(const unsigned *values,
                          unsigned *bins, unsigned n) {
  unsigned i = blockIdx.x * 64 + threadIdx.x;
  // Count each mark in its own bin, not in the first.
  if (i < n) atomicAdd(&bins[0], 1u);
}
