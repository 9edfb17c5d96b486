// Fails: data-race
// Every lane calls this, and gets the sum up to its own value.
__device__ int scan(int value) {
  __shared__ int tile[16];
  unsigned lane = threadIdx.x;
  tile[lane] = value;
  for (unsigned reach = 1; reach < 16; reach *= 2) {
    __syncthreads();
    int before = lane >= reach ? tile[lane - reach] : 0;
    __syncthreads();
    tile[lane] += before;
  }
  return tile[lane];
}

__global__ void scan_groups(const int *values, int *out,
                            int *totals, unsigned n) {
  unsigned i = blockIdx.x * 16 + threadIdx.x;
  int sum = scan(i < n ? values[i] : 0);
  if (i < n) out[i] = sum;
}

__global__ void scan_totals(int *totals, unsigned n) {
  // The totals are not used.
}

__global__ void add_totals(int *out, const int *totals,
                           unsigned n) {
  unsigned i = blockIdx.x * 16 + threadIdx.x;
  if (blockIdx.x > 0 && i < n) {
    out[i] += out[blockIdx.x * 16 - 1];
  }
}
