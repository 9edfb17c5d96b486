// Every call here is wrong. What the runtime answers is part of what a program prints.
#include <stdio.h>
#include <stdlib.h>

__global__ void clear(int *values) { values[threadIdx.x] = 0; }

void say(const char *what, cudaError_t status) {
    cudaError_t last = cudaGetLastError();
    printf("%s: %s, then %s\n", what, cudaGetErrorString(status), cudaGetErrorName(last));
}

int main() {
    int *device, *host = (int *)calloc(64, sizeof(int));
    cudaMalloc(&device, 32 * sizeof(int));
    cudaMemset(device, 0, 32 * sizeof(int));

    clear<<<1, 2048>>>(device);
    say("large block", cudaPeekAtLastError());
    clear<<<0, 32>>>(device);
    say("empty grid", cudaDeviceSynchronize());
    clear<<<dim3(1, 70000), 32>>>(device);
    say("tall grid", cudaPeekAtLastError());
    clear<<<1, 32, 50000>>>(device);
    say("shared memory", cudaPeekAtLastError());
    say("long copy", cudaMemcpy(device, host, 64 * sizeof(int), cudaMemcpyHostToDevice));
    say("swapped up", cudaMemcpy(host, device, 16, cudaMemcpyHostToDevice));
    say("swapped down", cudaMemcpy(device, host, 16, cudaMemcpyDeviceToHost));
    say("null", cudaMemcpy(NULL, host, 16, cudaMemcpyHostToDevice));
    say("host memset", cudaMemset(host, 0, 16));
    say("host free", cudaFree(host));
    say("inner free", cudaFree(device + 1));
    int *huge;
    say("huge", cudaMalloc(&huge, (size_t)-4));
    say("free", cudaFree(device));
    say("second free", cudaFree(device));

    clear<<<1, 32>>>(host);
    say("host pointer", cudaPeekAtLastError());
    say("wait", cudaDeviceSynchronize());
    say("afterwards", cudaMalloc(&device, 16));
    return 0;
}
