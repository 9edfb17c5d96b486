__global__ void label(unsigned *cells, unsigned width,
                      unsigned height) {
  unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) {
    unsigned i = y * width + x;
    cells[i] = 10 * y + x;
  }
}
