void pick(const std::vector<int>& keys,
          const std::vector<int>& a,
          const std::vector<int>& b, std::vector<int>& out,
          int limit) {
  for (size_t i = 0; i < out.size(); i++)
    out[i] = keys[i] > limit ? a[i] : b[i];
}
