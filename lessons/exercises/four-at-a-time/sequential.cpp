void halve(const std::vector<float>& values,
           std::vector<float>& out) {
  for (size_t i = 0; i < out.size(); i++)
    out[i] = 0.5f * values[i];
}
