// Fails: data-race
__global__ void rotate_groups(int *values, unsigned shift,
                              unsigned n) {
  __shared__ int tile[64];
  unsigned lane = threadIdx.x;
  unsigned i = blockIdx.x * 64 + lane;
  tile[(lane + shift) % 64] = values[i];
  __syncwarp();
  values[i] = tile[lane];
}
