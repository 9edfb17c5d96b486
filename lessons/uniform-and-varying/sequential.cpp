void sum(const std::vector<int>& values, int n, int& total) {
  total = 0;
  for (int i = 0; i < n; i++) total += values[i];
}
