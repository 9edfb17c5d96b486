__global__ void last_nonzero(const unsigned *values,
                             unsigned *last, unsigned n) {
  __shared__ unsigned tile[64];
  unsigned lane = threadIdx.x;
  tile[lane] = lane < n ? values[lane] : 0;
  for (unsigned stride = 1; stride < 64; stride *= 2) {
    __syncthreads();
    unsigned left = 2 * stride * lane;
    if (left < 64 && tile[left + stride] != 0) {
      tile[left] = tile[left + stride];
    }
  }
  if (lane == 0) *last = tile[0];
}
