// Fails: data-race
__global__ void last_nonzero(const unsigned *values,
                             unsigned *last, unsigned n) {
  unsigned lane = threadIdx.x;
  if (lane < n && values[lane] != 0) *last = values[lane];
}
