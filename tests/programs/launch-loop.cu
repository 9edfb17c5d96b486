// Launches whose arguments change, device variables, managed memory, and kernels that print.
#include <stdio.h>

__constant__ float weights[3] = {1, 1, 1};
__device__ int visits;
__managed__ int last_round;

struct View {
    float *values;
    int len;
};

__global__ void smooth(const float *from, float *to, int len, int round) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i == 0) {
        atomicAdd(&visits, 1);
        last_round = round;
    }
    if (i >= len) return;
    float left = from[(i + len - 1) % len], right = from[(i + 1) % len];
    to[i] = weights[0] * left + weights[1] * from[i] + weights[2] * right + round % 2;
}

template <int Step> __global__ void shift(View view) {
    if (threadIdx.x < view.len) view.values[threadIdx.x] += Step;
}

__global__ void add(const float *a, const float *b, float *sum) {
    sum[threadIdx.x] = a[threadIdx.x] + (b ? b[threadIdx.x] : 0);
}

__global__ void report(const float *values, long offset) {
    extern __shared__ float reversed[];
    reversed[blockDim.x - 1 - threadIdx.x] = values[offset + threadIdx.x];
    __syncthreads();
    printf("thread %d of %ld has %.3f (%s)\n", threadIdx.x, offset, reversed[threadIdx.x], "reversed");
}

int main() {
    const int len = 100;
    float *even, *odd;
    cudaMallocManaged(&even, len * sizeof(float));
    cudaMalloc(&odd, len * sizeof(float));
    for (int i = 0; i < len; i++) even[i] = i % 8;
    float chosen[3] = {0.25f, 0.5f, 0.25f};
    cudaMemcpyToSymbol(weights, chosen, sizeof chosen);

    for (int round = 0; round < 50; round++) {
        smooth<<<(len + 31) / 32, 32>>>(round % 2 ? odd : even, round % 2 ? even : odd, len, round);
    }
    for (int part = 0; part < 4; part++) shift<2><<<1, 32>>>(View{even + 25 * part, 1 + part});
    shift<-1><<<1, 32>>>(View{even, 1});
    add<<<1, 2>>>(even, even, even);
    add<<<1, 2>>>(even + 2, NULL, even + 4);
    report<<<1, 3, 3 * sizeof(float)>>>(even, 0);
    printf("launched\n");
    cudaDeviceSynchronize();

    int count;
    cudaMemcpyFromSymbol(&count, visits, sizeof count);
    printf("%d visits, the last in round %d\n", count, last_round);
    printf("%.3f %.3f %.3f %.3f\n", even[0], even[4], even[76], even[99]);
    even[50] = -1;
    report<<<1, 2, 2 * sizeof(float)>>>(even, 50);
    cudaFree(odd);
    printf("freed\n");
    cudaDeviceSynchronize();
    printf("%s\n", cudaGetErrorName(cudaGetLastError()));
}
