void count_positive(const std::vector<int>& values, unsigned& count) {
  for (int value : values) {
    if (value > 0) count++;
  }
}
