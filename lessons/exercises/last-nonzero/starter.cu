__global__ void last_nonzero(const unsigned *values,
                             unsigned *last, unsigned n) {
  __shared__ unsigned tile[64];
  unsigned lane = threadIdx.x;
  tile[lane] = lane < n ? values[lane] : 0;
  // Bring the last value that is not 0 to tile[0] here.
  if (lane == 0) *last = tile[0];
}
