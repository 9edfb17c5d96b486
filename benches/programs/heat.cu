// Many launches: 2,000 steps of heat spreading along a rod of 16,384 cells.
#include <cstdio>

__global__ void spread(const float *before, float *after, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  bool isEnd = i == 0 || i == n - 1;
  after[i] = isEnd ? before[i] : 0.25f * before[i - 1] + 0.5f * before[i] + 0.25f * before[i + 1];
}

int main() {
  const int n = 16384;
  float *before, *after, heat = 100;
  cudaMalloc(&before, n * sizeof(float));
  cudaMalloc(&after, n * sizeof(float));
  cudaMemset(before, 0, n * sizeof(float));
  cudaMemcpy(before, &heat, sizeof heat, cudaMemcpyHostToDevice);
  for (int step = 0; step < 2000; step++) {
    spread<<<n / 256, 256>>>(before, after, n);
    float *old = before;
    before = after;
    after = old;
  }
  cudaMemcpy(&heat, before + 10, sizeof heat, cudaMemcpyDeviceToHost);
  printf("cell 10 holds %.3f\n", heat);
}
