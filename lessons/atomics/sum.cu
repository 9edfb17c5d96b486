__global__ void sum(const unsigned *values, unsigned *total) {
  unsigned lane = threadIdx.x;
  unsigned own = values[lane];
  unsigned before = atomicAdd(total, own);
}
