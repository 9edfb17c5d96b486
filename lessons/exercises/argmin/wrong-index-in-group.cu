// Fails: wrong-output
__global__ void argmin(const int *values, unsigned *out,
                       unsigned n) {
  __shared__ unsigned tile[64];
  unsigned lane = threadIdx.x;
  unsigned i = blockIdx.x * 64 + lane;
  // A lane past the end stands for the last value.
  tile[lane] = min(i, n - 1);
  for (unsigned stride = 32; stride > 0; stride /= 2) {
    __syncthreads();
    if (lane < stride) {
      unsigned a = tile[lane], b = tile[lane + stride];
      bool wins_tie = values[b] == values[a] && b < a;
      if (values[b] < values[a] || wins_tie) tile[lane] = b;
    }
  }
  if (lane == 0) out[blockIdx.x] = tile[0] % 64;
}
