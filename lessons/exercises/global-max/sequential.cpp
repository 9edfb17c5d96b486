void global_max(const std::vector<int>& values, int& best) {
  for (int value : values) {
    if (value > best) best = value;
  }
}
