// Fails: over-budget
__global__ void global_max(const int *values, int *best,
                           unsigned n) {
  if (blockIdx.x > 0 || threadIdx.x > 0) return;
  for (unsigned i = 0; i < n; i++) {
    *best = max(*best, values[i]);
  }
}
