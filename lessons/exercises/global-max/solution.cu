__global__ void global_max(const int *values, int *best,
                           unsigned n) {
  unsigned i = blockIdx.x * 64 + threadIdx.x;
  if (i < n) atomicMax(best, values[i]);
}
