__global__ void transpose(const unsigned *matrix,
                          unsigned *out, unsigned rows,
                          unsigned cols) {
  __shared__ unsigned tile[16][17];
  unsigned x = threadIdx.x, y = threadIdx.y;
  unsigned left = blockIdx.x * 16, top = blockIdx.y * 16;
  if (top + y < rows && left + x < cols) {
    tile[y][x] = matrix[(top + y) * cols + left + x];
  }
  __syncthreads();
  if (left + y < cols && top + x < rows) {
    out[(left + y) * rows + top + x] = tile[x][y];
  }
}
