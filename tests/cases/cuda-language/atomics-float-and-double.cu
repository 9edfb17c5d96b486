__device__ double atomicMaxDouble(double *address, double value)
{
    unsigned long long *bits = (unsigned long long *)address;
    unsigned long long seen = atomicAdd(bits, 0ULL), expected;
    do {
        expected = seen;
        const double larger = fmax(value, __longlong_as_double(expected));
        seen = atomicCAS(bits, expected, __double_as_longlong(larger));
    } while (seen != expected);
    return __longlong_as_double(seen);
}

__global__ void accumulate(const float *x, float *bins, float *flag, double *moments)
{
    __shared__ float localBins[4];
    __shared__ double localSquares;
    const int t = threadIdx.x;
    const float v = x[blockIdx.x * blockDim.x + t];

    if (t < 4) localBins[t] = 0.0f;
    if (t == 0) localSquares = 0.0;
    __syncthreads();

    atomicAdd(&localBins[(int)v % 4], v);
    atomicAdd(&localSquares, (double)v * v);
    atomicAdd(&moments[0], v + 1e9);
    atomicMaxDouble(&moments[2], v);
    if (v > 20.0f) atomicExch(flag, 1.5f);
    __syncthreads();

    if (t < 4) atomicAdd(&bins[t], localBins[t]);
    if (t == 0) atomicAdd(&moments[1], localSquares);
}
