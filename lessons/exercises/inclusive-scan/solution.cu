__global__ void scan(const int *values, int *out, unsigned n) {
  __shared__ int tile[64];
  unsigned lane = threadIdx.x;
  tile[lane] = lane < n ? values[lane] : 0;
  for (unsigned reach = 1; reach < 64; reach *= 2) {
    __syncthreads();
    int before = lane >= reach ? tile[lane - reach] : 0;
    __syncthreads();
    tile[lane] += before;
  }
  if (lane < n) out[lane] = tile[lane];
}
