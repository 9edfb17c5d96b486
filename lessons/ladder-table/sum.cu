__global__ void sum(const unsigned *values, unsigned *total,
                    unsigned n) {
  __shared__ unsigned tile[2];
  unsigned lane = threadIdx.x;
  unsigned first = blockIdx.x * 64 + lane;
  unsigned part = 0;
  for (unsigned i = first; i < n; i += gridDim.x * 64) {
    part += values[i];
  }
  part += __shfl_xor_sync(0xffffffff, part, 16);
  part += __shfl_xor_sync(0xffffffff, part, 8);
  part += __shfl_xor_sync(0xffffffff, part, 4);
  part += __shfl_xor_sync(0xffffffff, part, 2);
  part += __shfl_xor_sync(0xffffffff, part, 1);
  if (lane % 32 == 0) tile[lane / 32] = part;
  __syncthreads();
  if (lane == 0) {
    for (unsigned w = 1; w < 64 / 32; w++) part += tile[w];
    atomicAdd(total, part);
  }
}
