// Fails: data-race
__global__ void reverse_groups(int *values, unsigned n) {
  unsigned lane = threadIdx.x;
  unsigned i = blockIdx.x * 64 + lane;
  values[i] = values[blockIdx.x * 64 + 63 - lane];
}
