struct Affine {
    int scale, offset;
    __device__ int operator()(int v) const { return scale * v + offset; }
};

template <typename T>
struct Plus {
    __device__ T operator()(const T &a, const T &b) const { return a + b; }
};

struct Larger {
    template <typename T>
    __device__ T operator()(T a, T b) const { return a > b ? a : b; }
};

struct AddModulo {
    int modulus;
    __device__ explicit AddModulo(int m) : modulus(m) {}
    __device__ int operator()(int a, int b) const { return (a + b) % modulus; }
};

template <typename T, typename Op>
__device__ T blockReduce(T value, Op op)
{
    __shared__ T s[32];
    s[threadIdx.x] = value;
    __syncthreads();
    for (unsigned half = blockDim.x / 2; half > 0; half >>= 1) {
        if (threadIdx.x < half) s[threadIdx.x] = op(s[threadIdx.x], s[threadIdx.x + half]);
        __syncthreads();
    }
    const T result = s[0];
    __syncthreads();
    return result;
}

template <class Transform>
__global__ void statistics(const int *x, int *results, Transform transform)
{
    const int v = transform(x[blockIdx.x * blockDim.x + threadIdx.x]);
    const int sum = blockReduce(v, Plus<int>());
    const int top = blockReduce(v, Larger{});
    const int check = blockReduce(abs(v), AddModulo(97));
    if (threadIdx.x == 0) {
        results[3 * blockIdx.x] = sum;
        results[3 * blockIdx.x + 1] = top;
        results[3 * blockIdx.x + 2] = check;
    }
}
