void stretch(const std::vector<unsigned>& flags,
             std::vector<unsigned>& masks) {
  for (unsigned i = 0; i < flags.size(); i++)
    masks[i] = flags[i] != 0 ? 0xFFFFFFFF : 0;
}
