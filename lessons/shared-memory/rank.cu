__global__ void rank(const unsigned *values, unsigned *ranks) {
  __shared__ unsigned tile[8];
  unsigned lane = threadIdx.x;
  unsigned first = blockIdx.x * 8;
  unsigned own = values[first + lane];
  tile[lane] = own;
  __syncthreads();
  unsigned smaller = 0;
  for (unsigned k = 0; k < 8; k++) {
    smaller += tile[k] < own;
  }
  ranks[first + lane] = smaller;
}
