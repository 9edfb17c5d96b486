__host__ __device__ constexpr int nextPowerOfTwo(int n)
{
    int p = 1;
    while (p < n) p *= 2;
    return p;
}

__host__ __device__ constexpr int factorial(int n) { return n <= 1 ? 1 : n * factorial(n - 1); }

static_assert(factorial(5) == 120, "factorial is wrong");

template <int E>
__device__ int power(int v)
{
    if constexpr (E == 0) return 1;
    else if constexpr (E % 2 == 0) return power<E / 2>(v * v);
    else return v * power<E - 1>(v);
}

template <int Threads>
__global__ void sumOfCubes(const int *x, int *sums)
{
    constexpr int padded = nextPowerOfTwo(Threads);
    static_assert(padded >= Threads && (padded & (padded - 1)) == 0);
    __shared__ int s[padded];

    const int t = threadIdx.x;
    s[t] = power<3>(x[blockIdx.x * Threads + t]);
    if constexpr (padded != Threads) {
        if (t + Threads < padded) s[t + Threads] = 0;
    }
    __syncthreads();

    for (int half = padded / 2; half > 0; half /= 2) {
        if (t < half) s[t] += s[t + half];
        __syncthreads();
    }
    constexpr int bonus = factorial(4);
    if (t == 0) sums[blockIdx.x] = s[0] + bonus;
}
