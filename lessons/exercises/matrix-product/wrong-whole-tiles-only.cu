// Fails: out-of-bounds
__global__ void matrix_product(const float *a, const float *b,
                               float *out, unsigned rows,
                               unsigned inner, unsigned cols) {
  __shared__ float tile_a[8][8], tile_b[8][8];
  unsigned x = threadIdx.x, y = threadIdx.y;
  unsigned row = blockIdx.y * 8 + y, col = blockIdx.x * 8 + x;
  float sum = 0;
  for (unsigned start = 0; start < inner; start += 8) {
    tile_a[y][x] = 0;
    tile_b[y][x] = 0;
    if (row < rows) {
      tile_a[y][x] = a[row * inner + start + x];
    }
    if (col < cols) {
      tile_b[y][x] = b[(start + y) * cols + col];
    }
    __syncthreads();
    for (unsigned k = 0; k < 8; k++) {
      sum += tile_a[y][k] * tile_b[k][x];
    }
    __syncthreads();
  }
  if (row < rows && col < cols) {
    out[row * cols + col] = sum;
  }
}
