// Fails: data-race
__global__ void sums(const unsigned *values, unsigned *out) {
  __shared__ unsigned total;
  unsigned lane = threadIdx.x;
  unsigned sum = values[blockIdx.x * 64 + lane];
  if (lane == 0) total = 0;
  __syncthreads();
  for (int reach = warpSize / 2; reach > 0; reach /= 2) {
    sum += __shfl_xor_sync(0xffffffff, sum, reach);
  }
  if (lane % warpSize == 0) atomicAdd(&total, sum);
  if (lane == 0) out[blockIdx.x] = total;
}
