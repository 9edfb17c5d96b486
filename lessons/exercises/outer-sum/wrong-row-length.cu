// Fails: data-race
__global__ void outer_sum(const int *a, const int *b,
                          int *out, unsigned rows,
                          unsigned cols) {
  unsigned col = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < rows && col < cols)
    out[row * rows + col] = a[row] + b[col];
}
