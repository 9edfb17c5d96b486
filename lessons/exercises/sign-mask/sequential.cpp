void sign_mask(const std::vector<int>& values,
               std::vector<unsigned>& out) {
  for (size_t i = 0; i < out.size(); i++)
    out[i] = values[i] < 0 ? 0xFFFFFFFFu : 0u;
}
