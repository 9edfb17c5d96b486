// Fails: over-budget
__global__ void scan_groups(const int *values, int *out,
                            int *totals, unsigned n) {
  // The last kernel does it all.
}

__global__ void scan_totals(int *totals, unsigned n) {
  // The last kernel does it all.
}

__global__ void add_totals(const int *values, int *out,
                           unsigned n) {
  if (blockIdx.x > 0 || threadIdx.x > 0) return;
  int sum = 0;
  for (unsigned i = 0; i < n; i++) {
    sum += values[i];
    out[i] = sum;
  }
}
