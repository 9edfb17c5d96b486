__global__ void add_ten(const int *values, int *out,
                        unsigned n) {
  unsigned i = threadIdx.x;
  // Replace 0 with this lane's answer.
  out[i] = 0;
}
