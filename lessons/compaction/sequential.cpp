void compact(const std::vector<unsigned>& values,
             std::vector<unsigned>& out, unsigned& kept) {
  kept = 0;
  for (unsigned value : values) {
    if (value > 50) out[kept++] = value;
  }
  for (size_t i = kept; i < out.size(); i++) out[i] = 0;
}
