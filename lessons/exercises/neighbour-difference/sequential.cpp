void differences(std::vector<int>& values) {
  for (size_t i = values.size() - 1; i > 0; i--)
    if (i % 64 != 0) values[i] -= values[i - 1];
}
