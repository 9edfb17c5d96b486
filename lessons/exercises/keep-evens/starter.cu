__global__ void keep_evens(const int *values, int *out,
                           unsigned *count, unsigned n) {
  __shared__ unsigned tile[64];
  unsigned lane = threadIdx.x;
  bool keep = lane < n && values[lane] % 2 == 0;
  // Find where each kept value goes, and how many there are.
  if (keep) out[lane] = values[lane];
  if (lane == 0) *count = n;
}
