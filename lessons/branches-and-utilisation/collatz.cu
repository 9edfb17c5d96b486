__global__ void collatz(const unsigned *values,
                        unsigned *next) {
  unsigned lane = threadIdx.x;
  unsigned own = values[lane];
  if (own % 2 == 0) {
    next[lane] = own / 2;
  } else {
    next[lane] = 3 * own + 1;
  }
}
