__global__ void dot_product(const float *a, const float *b,
                            float *total, unsigned n) {
  __shared__ float tile[64];
  unsigned lane = threadIdx.x;
  // Put this lane's share of the products in the tile.
  tile[lane] = 0;
  // Add up the tile here.
  if (lane == 0) *total = tile[0];
}
