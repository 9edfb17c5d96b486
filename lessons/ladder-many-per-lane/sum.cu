__global__ void sum(const unsigned *values, unsigned *total) {
  unsigned lane = threadIdx.x;
  unsigned part = 0;
  for (unsigned i = lane; i < 256; i += 32) {
    part += values[i];
  }
  part += __shfl_xor_sync(0xffffffff, part, 16);
  part += __shfl_xor_sync(0xffffffff, part, 8);
  part += __shfl_xor_sync(0xffffffff, part, 4);
  part += __shfl_xor_sync(0xffffffff, part, 2);
  part += __shfl_xor_sync(0xffffffff, part, 1);
  if (lane == 0) *total = part;
}
