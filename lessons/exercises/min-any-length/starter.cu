__global__ void minimum(const float *values, float *least,
                        unsigned n) {
  __shared__ float tile[64];
  unsigned lane = threadIdx.x;
  // Put the least of this lane's values in the tile.
  tile[lane] = 0;
  // Bring the least of the tile to tile[0] here.
  if (lane == 0) *least = tile[0];
}
