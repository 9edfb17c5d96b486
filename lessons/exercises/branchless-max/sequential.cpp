void larger(const std::vector<int>& a,
            const std::vector<int>& b, std::vector<int>& out) {
  for (size_t i = 0; i < out.size(); i++)
    out[i] = a[i] > b[i] ? a[i] : b[i];
}
