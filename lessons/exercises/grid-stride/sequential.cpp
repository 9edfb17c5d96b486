void triple(const std::vector<int>& values,
            std::vector<int>& out) {
  for (size_t i = 0; i < out.size(); i++)
    out[i] = 3 * values[i];
}
