__global__ void scan(const int *values, int *out, unsigned n) {
  __shared__ int tile[64];
  unsigned lane = threadIdx.x;
  tile[lane] = lane < n ? values[lane] : 0;
  // Scan the tile here.
  if (lane < n) out[lane] = tile[lane];
}
