// Fails: out-of-bounds
__global__ void matrix_vector(const float *matrix,
                              const float *vector, float *out,
                              unsigned rows, unsigned cols) {
  __shared__ float tile[32];
  unsigned row = blockIdx.x, lane = threadIdx.x;
  float sum = 0;
  for (unsigned col = lane; col < cols; col += 32) {
    sum += matrix[row * rows + col] * vector[col];
  }
  tile[lane] = sum;
  for (unsigned stride = 16; stride > 0; stride /= 2) {
    __syncthreads();
    if (lane < stride) tile[lane] += tile[lane + stride];
  }
  if (lane == 0) out[row] = tile[0];
}
