// Fails: over-budget
__global__ void last_nonzero(const unsigned *values,
                             unsigned *last, unsigned n) {
  if (threadIdx.x > 0) return;
  int i = n - 1;
  while (i > 0 && values[i] == 0) i--;
  *last = values[i];
}
