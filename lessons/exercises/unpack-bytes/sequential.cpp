void unpack(const std::vector<unsigned>& words,
            std::vector<unsigned>& out) {
  for (size_t i = 0; i < out.size(); i++)
    out[i] = (words[i / 4] >> (8 * (i % 4))) & 0xFF;
}
