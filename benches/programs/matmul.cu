// One launch that computes: a tiled product of 512 x 512 matrices, checked by the host.
#include <cstdio>
#include <cstdlib>

#define N 512
#define TILE 16

__global__ void multiply(const float *a, const float *b, float *c) {
  __shared__ float tileA[TILE][TILE], tileB[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
  float sum = 0;
  for (int start = 0; start < N; start += TILE) {
    tileA[y][x] = a[row * N + start + x];
    tileB[y][x] = b[(start + y) * N + column];
    __syncthreads();
    for (int k = 0; k < TILE; k++) sum += tileA[y][k] * tileB[k][x];
    __syncthreads();
  }
  c[row * N + column] = sum;
}

int main() {
  float *a, *b, *c;
  cudaMallocManaged(&a, N * N * sizeof(float));
  cudaMallocManaged(&b, N * N * sizeof(float));
  cudaMallocManaged(&c, N * N * sizeof(float));
  for (int i = 0; i < N * N; i++) {
    a[i] = rand() % 8;
    b[i] = rand() % 8;
  }
  multiply<<<dim3(N / TILE, N / TILE), dim3(TILE, TILE)>>>(a, b, c);
  cudaDeviceSynchronize();

  int wrong = 0;
  for (int row = 0; row < N; row++) {
    for (int column = 0; column < N; column++) {
      float sum = 0;
      for (int k = 0; k < N; k++) sum += a[row * N + k] * b[k * N + column];
      wrong += sum != c[row * N + column];
    }
  }
  printf("%d wrong\n", wrong);
  return wrong != 0;
}
