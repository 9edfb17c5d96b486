// Fails: wrong-output
__global__ void add_ten(const int *values, int *out,
                        unsigned n) {
  unsigned i = threadIdx.x;
  out[i] = i + 10;
}
