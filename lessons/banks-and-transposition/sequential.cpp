void flip(const std::vector<int>& matrix,
          std::vector<int>& out) {
  for (int row = 0; row < 32; row++)
    for (int column = 0; column < 32; column++)
      out[row * 32 + column] = matrix[column * 32 + row];
}
