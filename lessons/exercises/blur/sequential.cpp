void blur(const std::vector<float>& image, std::vector<float>& out, int rows, int cols) {
  for (int y = 0; y < rows; y++) {
    for (int x = 0; x < cols; x++) {
      float sum = 0;
      for (int r = y - 1; r <= y + 1; r++) {
        for (int c = x - 1; c <= x + 1; c++) {
          sum += image[std::min(std::max(r, 0), rows - 1) * cols + std::min(std::max(c, 0), cols - 1)];
        }
      }
      out[y * cols + x] = sum / 9;
    }
  }
}
