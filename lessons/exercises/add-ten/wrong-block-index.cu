// Fails: data-race
__global__ void add_ten(const int *values, int *out,
                        unsigned n) {
  unsigned i = blockIdx.x;
  out[i] = values[i] + 10;
}
