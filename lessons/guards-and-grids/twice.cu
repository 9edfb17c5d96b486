__global__ void twice(const unsigned *values,
                      unsigned *doubled, unsigned n) {
  unsigned lane = threadIdx.x;
  unsigned i = blockIdx.x * blockDim.x + lane;
  if (i < n) {
    doubled[i] = 2 * values[i];
  }
}
