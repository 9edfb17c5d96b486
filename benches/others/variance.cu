// Each warp's variance, by shuffles.
__device__ float total(float x) {
  for (int mask = 16; mask; mask /= 2) x += __shfl_xor_sync(~0u, x, mask);
  return x;
}

__global__ void run(const float *values, float *out) {
  size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  float deviation = values[i] - total(values[i]) / 32;
  out[i] = total(deviation * deviation) / 32;
}
