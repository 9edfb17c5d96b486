__global__ void transpose(const unsigned *matrix,
                          unsigned *out, unsigned rows,
                          unsigned cols) {
  unsigned x = threadIdx.x, y = threadIdx.y;
  unsigned left = blockIdx.x * 16, top = blockIdx.y * 16;
  // Right, but neighbouring lanes write far apart.
  if (top + y < rows && left + x < cols) {
    out[(left + x) * rows + top + y] =
      matrix[(top + y) * cols + left + x];
  }
}
