// The experiment defines T, the side of a tile.
__global__ void multiply(const int *a, const int *b, int *c) {
  __shared__ int tileA[T * T], tileB[T * T];
  int x = threadIdx.x, y = threadIdx.y;
  int column = blockIdx.x * T + x, row = blockIdx.y * T + y;
  int sum = 0;
  for (int base = 0; base < 8; base += T) {
    tileA[y * T + x] = a[row * 8 + base + x];
    tileB[y * T + x] = b[(base + y) * 8 + column];
    __syncthreads();
    for (int k = 0; k < T; k++) {
      sum += tileA[y * T + k] * tileB[k * T + x];
    }
    __syncthreads();
  }
  c[row * 8 + column] = sum;
}
