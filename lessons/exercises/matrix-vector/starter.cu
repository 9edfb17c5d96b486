__global__ void matrix_vector(const float *matrix,
                              const float *vector, float *out,
                              unsigned rows, unsigned cols) {
  __shared__ float tile[32];
  unsigned row = blockIdx.x, lane = threadIdx.x;
  float sum = 0;
  // Sum this lane's share of the row's products here.
  tile[lane] = sum;
  // Add up the tile here.
  if (lane == 0) out[row] = tile[0];
}
