// Fails: over-budget
__global__ void collatz(const unsigned *values,
                        unsigned *out, unsigned n) {
  if (threadIdx.x > 0 || blockIdx.x > 0) return;
  for (unsigned i = 0; i < n; i++)
    for (unsigned x = values[i]; x != 1; out[i]++)
      x = x % 2 == 0 ? x / 2 : 3 * x + 1;
}
