// One large launch that waits for memory: 16 million elements.
#include <cstdio>
#include <cstdlib>

__global__ void saxpy(int n, float a, const float *x, float *y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

int main() {
  const int n = 1 << 24;
  size_t bytes = n * sizeof(float);
  float *x = (float *)malloc(bytes), *y = (float *)malloc(bytes), *deviceX, *deviceY;
  for (int i = 0; i < n; i++) {
    x[i] = i % 100;
    y[i] = 1;
  }
  cudaMalloc(&deviceX, bytes);
  cudaMalloc(&deviceY, bytes);
  cudaMemcpy(deviceX, x, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(deviceY, y, bytes, cudaMemcpyHostToDevice);
  saxpy<<<(n + 255) / 256, 256>>>(n, 2, deviceX, deviceY);
  cudaMemcpy(y, deviceY, bytes, cudaMemcpyDeviceToHost);

  int wrong = 0;
  for (int i = 0; i < n; i++) wrong += y[i] != 2 * x[i] + 1;
  printf("%d wrong\n", wrong);
  return wrong != 0;
}
