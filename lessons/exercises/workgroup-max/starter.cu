__global__ void maxima(const float *values, float *out) {
  __shared__ float tile[64];
  unsigned lane = threadIdx.x;
  tile[lane] = values[blockIdx.x * 64 + lane];
  // Bring the greatest value to tile[0] here.
  if (lane == 0) out[blockIdx.x] = tile[0];
}
