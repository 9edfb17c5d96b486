__global__ void count_positive(const int *values,
                               unsigned *count, unsigned n) {
  unsigned i = blockIdx.x * 64 + threadIdx.x;
  if (i < n && values[i] > 0) atomicAdd(count, 1u);
}
