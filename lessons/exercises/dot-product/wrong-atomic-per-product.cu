// Fails: over-budget
__global__ void dot_product(const float *a, const float *b,
                            float *total, unsigned n) {
  for (unsigned i = threadIdx.x; i < n; i += 64) {
    atomicAdd(total, a[i] * b[i]);
  }
}
