const int PITCH = 32;

__global__ void flip(const int *matrix, int *out) {
  __shared__ int tile[32 * PITCH];
  unsigned lane = threadIdx.x;
  for (unsigned row = 0; row < 32; row++) {
    tile[row * PITCH + lane] = matrix[row * 32 + lane];
  }
  __syncthreads();
  for (unsigned row = 0; row < 32; row++) {
    out[row * 32 + lane] = tile[lane * PITCH + row];
  }
}
