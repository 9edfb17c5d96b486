float square(float v)
{
    return v * v;
}

__global__ void squares(float *x)
{
    x[threadIdx.x] = square(x[threadIdx.x]);
}
