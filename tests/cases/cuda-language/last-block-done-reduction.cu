__device__ unsigned int ticketsTaken = 0;

__device__ float blockSum(float v)
{
    __shared__ float s[32];
    s[threadIdx.x] = v;
    __syncthreads();
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        if (threadIdx.x < half) s[threadIdx.x] += s[threadIdx.x + half];
        __syncthreads();
    }
    return s[0];
}

__global__ void sumAll(const float *x, volatile float *partial, float *total, int n)
{
    __shared__ bool isLast;

    float v = 0.0f;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) v += x[i];
    v = blockSum(v);

    if (threadIdx.x == 0) {
        partial[blockIdx.x] = v;
        __threadfence();  // the sum must be visible before the ticket is
        isLast = atomicInc(&ticketsTaken, gridDim.x) == gridDim.x - 1;
    }
    __syncthreads();

    if (isLast) {
        v = blockSum(threadIdx.x < gridDim.x ? partial[threadIdx.x] : 0.0f);
        if (threadIdx.x == 0) {
            *total = v;
            ticketsTaken = 0;
        }
    }
}
