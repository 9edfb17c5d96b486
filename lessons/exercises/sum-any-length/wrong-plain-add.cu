// Fails: data-race
__global__ void sum(const int *values, int *total,
                    unsigned n) {
  __shared__ int tile[64];
  unsigned lane = threadIdx.x;
  unsigned i = blockIdx.x * 64 + lane;
  tile[lane] = i < n ? values[i] : 0;
  for (unsigned stride = 32; stride > 0; stride /= 2) {
    __syncthreads();
    if (lane < stride) tile[lane] += tile[lane + stride];
  }
  if (lane == 0) *total += tile[0];
}
