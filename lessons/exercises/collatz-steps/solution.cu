__global__ void collatz(const unsigned *values,
                        unsigned *out, unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned x = values[i], steps = 0;
  while (x != 1) {
    if (x % 2 == 0) x /= 2;
    else x = 3 * x + 1;
    steps++;
  }
  out[i] = steps;
}
