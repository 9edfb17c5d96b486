__global__ void square(const unsigned *values,
                       unsigned *squares) {
  unsigned lane = threadIdx.x;
  unsigned own = values[lane];
  unsigned result = own * own;
  squares[lane] = result;
}
