void pack(const std::vector<unsigned>& flags,
          std::vector<unsigned>& out) {
  for (size_t i = 0; i < flags.size(); i++)
    if (flags[i] != 0) out[i / 8] |= 1u << (i % 8);
}
