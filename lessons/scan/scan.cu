__global__ void scan(const unsigned *values, unsigned *out) {
  __shared__ unsigned tile[8];
  unsigned lane = threadIdx.x;
  tile[lane] = values[lane];
  __syncthreads();
  for (unsigned stride = 1; stride < 8; stride *= 2) {
    unsigned left = 0;
    if (lane >= stride) left = tile[lane - stride];
    __syncthreads(); // all have read
    if (lane >= stride) tile[lane] += left;
    __syncthreads();
  }
  out[lane] = tile[lane];
}
