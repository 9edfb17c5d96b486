// Fails: wrong-output
__global__ void collatz(const unsigned *values,
                        unsigned *out, unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  unsigned x = values[i], steps = 0;
  do {
    if (x % 2 == 0) x /= 2;
    else x = 3 * x + 1;
    steps++;
  } while (x != 1);
  out[i] = steps;
}
