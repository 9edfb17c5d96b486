// Fails: out-of-bounds
__global__ void count_positive(const int *values,
                               unsigned *count, unsigned n) {
  unsigned i = blockIdx.x * 64 + threadIdx.x;
  if (values[i] > 0) atomicAdd(count, 1u);
}
