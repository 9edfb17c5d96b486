// Fails: wrong-output
__global__ void halve(const float *values, float *out,
                      unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n / 4) return;
  float4 v = ((const float4 *)values)[i];
  v.x *= 0.5f;
  v.y *= 0.5f;
  v.z *= 0.5f;
  ((float4 *)out)[i] = v;
}
