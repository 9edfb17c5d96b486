__global__ void partial_sums(const unsigned *values,
                             unsigned *sums, unsigned n) {
  unsigned lane = threadIdx.x;
  unsigned sum = 0;
  for (unsigned i = lane; i < n; i += 8) {
    sum += values[i];
  }
  sums[lane] = sum;
}
