const unsigned identity = 0xffffffffu;

__global__ void smallest(const unsigned *values, unsigned n,
                         unsigned *least) {
  __shared__ unsigned tile[16];
  unsigned lane = threadIdx.x;
  if (lane < n) {
    tile[lane] = values[lane];
  } else {
    tile[lane] = identity;
  }
  __syncthreads();
  for (unsigned stride = 8; stride > 0; stride /= 2) {
    if (lane < stride) {
      tile[lane] = min(tile[lane], tile[lane + stride]);
    }
    __syncthreads();
  }
  if (lane == 0) *least = tile[0];
}
