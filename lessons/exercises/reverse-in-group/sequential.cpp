void reverse_groups(std::vector<int>& values) {
  for (size_t base = 0; base < values.size(); base += 64)
    for (size_t k = 0; k < 32; k++) {
      int first = values[base + k];
      values[base + k] = values[base + 63 - k];
      values[base + 63 - k] = first;
    }
}
