__global__ void blur(const float *image, float *out, int rows,
                     int cols) {
  int x = blockIdx.x * 8 + threadIdx.x;
  int y = blockIdx.y * 8 + threadIdx.y;
  if (x >= cols || y >= rows) return;
  float sum = 0;
  for (int dy = -1; dy <= 1; dy++) {
    for (int dx = -1; dx <= 1; dx++) {
      int row = min(max(y + dy, 0), rows - 1);
      int col = min(max(x + dx, 0), cols - 1);
      sum += image[row * cols + col];
    }
  }
  out[y * cols + x] = sum / 9;
}
