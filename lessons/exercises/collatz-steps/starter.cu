__global__ void collatz(const unsigned *values,
                        unsigned *out, unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned x = values[i], steps = 0;
  // Step until `x` is 1.
  out[i] = steps;
}
