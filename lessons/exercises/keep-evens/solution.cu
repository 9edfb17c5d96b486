__global__ void keep_evens(const int *values, int *out,
                           unsigned *count, unsigned n) {
  __shared__ unsigned tile[64];
  unsigned lane = threadIdx.x;
  bool keep = lane < n && values[lane] % 2 == 0;
  tile[lane] = keep;
  for (unsigned reach = 1; reach < 64; reach *= 2) {
    __syncthreads();
    unsigned before = lane >= reach ? tile[lane - reach] : 0;
    __syncthreads();
    tile[lane] += before;
  }
  if (keep) out[tile[lane] - 1] = values[lane];
  if (lane == 63) *count = tile[63];
}
