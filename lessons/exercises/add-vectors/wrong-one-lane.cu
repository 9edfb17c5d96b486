// Fails: over-budget
__global__ void add(const int *a, const int *b, int *out,
                    unsigned n) {
  if (blockIdx.x == 0 && threadIdx.x == 0)
    for (unsigned i = 0; i < n; i++) out[i] = a[i] + b[i];
}
