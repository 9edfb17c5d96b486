// Fails: over-budget
__global__ void scan(const int *values, int *out, unsigned n) {
  unsigned lane = threadIdx.x;
  if (lane >= n) return;
  int sum = 0;
  for (unsigned i = 0; i <= lane; i++) sum += values[i];
  out[lane] = sum;
}
