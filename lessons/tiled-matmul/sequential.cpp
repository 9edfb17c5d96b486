void multiply(const std::vector<int>& a,
              const std::vector<int>& b, std::vector<int>& c) {
  for (int row = 0; row < 8; row++)
    for (int column = 0; column < 8; column++) {
      int sum = 0;
      for (int k = 0; k < 8; k++)
        sum += a[row * 8 + k] * b[k * 8 + column];
      c[row * 8 + column] = sum;
    }
}
