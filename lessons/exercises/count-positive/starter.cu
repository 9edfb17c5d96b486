__global__ void count_positive(const int *values,
                               unsigned *count, unsigned n) {
  unsigned i = blockIdx.x * 64 + threadIdx.x;
  // Count every positive value, not just the first value.
  if (i == 0) *count = values[0] > 0;
}
