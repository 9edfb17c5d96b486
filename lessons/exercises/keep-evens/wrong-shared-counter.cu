// Fails: data-race
__global__ void keep_evens(const int *values, int *out,
                           unsigned *count, unsigned n) {
  unsigned lane = threadIdx.x;
  if (lane < n && values[lane] % 2 == 0) {
    out[(*count)++] = values[lane];
  }
}
