__global__ void minimum(const float *values, float *least,
                        unsigned n) {
  __shared__ float tile[64];
  unsigned lane = threadIdx.x;
  float own = INFINITY;
  for (unsigned i = lane; i < n; i += 64) {
    own = fminf(own, values[i]);
  }
  tile[lane] = own;
  for (unsigned stride = 32; stride > 0; stride /= 2) {
    __syncthreads();
    if (lane < stride) {
      tile[lane] = fminf(tile[lane], tile[lane + stride]);
    }
  }
  if (lane == 0) *least = tile[0];
}
