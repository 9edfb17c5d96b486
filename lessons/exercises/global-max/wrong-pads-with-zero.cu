// Fails: wrong-output
__global__ void global_max(const int *values, int *best,
                           unsigned n) {
  unsigned i = blockIdx.x * 64 + threadIdx.x;
  atomicMax(best, i < n ? values[i] : 0);
}
