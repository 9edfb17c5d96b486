#include <stdio.h>
#include <stdlib.h>
#include <cuda_runtime.h>
#include "device_launch_parameters.h"

#define CHECK(call)                                                                      \
    do {                                                                                 \
        cudaError_t status = (call);                                                     \
        if (status != cudaSuccess) {                                                     \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(status)); \
            exit(EXIT_FAILURE);                                                          \
        }                                                                                \
    } while (0)

const int N = 50;
static cudaEvent_t started, stopped;

__host__ __device__ inline float axpy(float a, float x, float y)
{
#ifdef __CUDA_ARCH__
    return fmaf(a, x, y);
#else
    return a * x + y;
#endif
}

__global__ void fill(float *x, float *y)
{
    x[threadIdx.x] = threadIdx.x;
    y[threadIdx.x] = 1.0f;
}

extern "C" __global__ void saxpy(int n, float a, const float *__restrict__ x, float *__restrict__ y)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = axpy(a, __ldg(&x[i]), y[i]);
}

int main(int argc, char **argv)
{
    float *x, *y, milliseconds;
    float *result = (float *)malloc(N * sizeof(float));
    CHECK(cudaMalloc(&x, N * sizeof(float)));
    CHECK(cudaMalloc(&y, N * sizeof(float)));
    CHECK(cudaEventCreate(&started));
    CHECK(cudaEventCreate(&stopped));

    fill<<<1, N>>>(x, y);
    CHECK(cudaEventRecord(started));
    saxpy<<<(N + 31) / 32, 32>>>(N, 2.5f, x, y);
    CHECK(cudaEventRecord(stopped));
    CHECK(cudaMemcpy(result, y, N * sizeof(float), cudaMemcpyDeviceToHost));
    CHECK(cudaEventElapsedTime(&milliseconds, started, stopped));

    for (int i = 0; i < N; i++)
        if (result[i] != axpy(2.5f, i, 1.0f)) printf("wrong at %d :-}\n", i);
    printf("%.3f ms\n", milliseconds);
    free(result);
    return 0;
}
