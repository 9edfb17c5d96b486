// Fails: uninitialized-read
__global__ void row_sums(const int *values, int *out,
                         unsigned rows, unsigned cols) {
  unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  int sum;
  for (unsigned col = 0; col < cols; col++)
    sum += values[row * cols + col];
  out[row] = sum;
}
