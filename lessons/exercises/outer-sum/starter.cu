__global__ void outer_sum(const int *a, const int *b,
                          int *out, unsigned rows,
                          unsigned cols) {
  unsigned col = blockIdx.x * blockDim.x + threadIdx.x;
  // This fills the first row alone. Fill them all.
  if (blockIdx.y == 0 && threadIdx.y == 0 && col < cols)
    out[col] = a[0] + b[col];
}
