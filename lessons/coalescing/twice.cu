__global__ void twice(const int *values, int *out) {
  unsigned lane = threadIdx.x;
  for (unsigned turn = 0; turn < 4; turn++) {
    unsigned i = turn * 32 + lane;
    int value = values[i];
    out[i] = 2 * value;
  }
}
