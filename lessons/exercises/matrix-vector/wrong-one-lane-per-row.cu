// Fails: over-budget
__global__ void matrix_vector(const float *matrix,
                              const float *vector, float *out,
                              unsigned rows, unsigned cols) {
  if (threadIdx.x > 0) return;
  unsigned row = blockIdx.x;
  float sum = 0;
  for (unsigned col = 0; col < cols; col++) {
    sum += matrix[row * cols + col] * vector[col];
  }
  out[row] = sum;
}
