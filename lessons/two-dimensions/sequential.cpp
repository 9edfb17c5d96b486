void label(std::vector<unsigned>& cells, unsigned width,
           unsigned height) {
  for (unsigned y = 0; y < height; y++)
    for (unsigned x = 0; x < width; x++)
      cells[y * width + x] = 10 * y + x;
}
