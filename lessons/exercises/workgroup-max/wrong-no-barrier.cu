// Fails: data-race
__global__ void maxima(const float *values, float *out) {
  __shared__ float tile[64];
  unsigned lane = threadIdx.x;
  tile[lane] = values[blockIdx.x * 64 + lane];
  for (unsigned stride = 32; stride > 0; stride /= 2) {
    if (lane < stride) {
      tile[lane] = fmaxf(tile[lane], tile[lane + stride]);
    }
  }
  if (lane == 0) out[blockIdx.x] = tile[0];
}
