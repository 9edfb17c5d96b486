void sum(const std::vector<int>& values, int& total) {
  for (int value : values) total += value;
}
