template <typename T>
__device__ T larger(T a, T b)
{
    return a > b ? a : b;
}

__global__ void relu(float *x)
{
    x[threadIdx.x] = larger(x[threadIdx.x], 0.0);
}
