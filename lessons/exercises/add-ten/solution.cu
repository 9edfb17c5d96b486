__global__ void add_ten(const int *values, int *out,
                        unsigned n) {
  unsigned i = threadIdx.x;
  out[i] = values[i] + 10;
}
