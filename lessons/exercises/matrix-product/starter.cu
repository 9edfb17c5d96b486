__global__ void matrix_product(const float *a, const float *b,
                               float *out, unsigned rows,
                               unsigned inner, unsigned cols) {
  __shared__ float tile_a[8][8], tile_b[8][8];
  unsigned x = threadIdx.x, y = threadIdx.y;
  unsigned row = blockIdx.y * 8 + y, col = blockIdx.x * 8 + x;
  // Right, but it reads a and b afresh for every product.
  if (row < rows && col < cols) {
    float sum = 0;
    for (unsigned k = 0; k < inner; k++) {
      sum += a[row * inner + k] * b[k * cols + col];
    }
    out[row * cols + col] = sum;
  }
}
