void keep_evens(const std::vector<int>& values, std::vector<int>& out, unsigned& count) {
  for (int value : values) {
    if (value % 2 == 0) out[count++] = value;
  }
}
