template <typename T>
struct SharedMemory {
    __device__ operator T *()
    {
        extern __shared__ int raw[];
        return (T *)raw;
    }
};

template <typename T>
__global__ void inclusiveScan(T *data, int n)
{
    T *from = SharedMemory<T>();
    T *to = from + blockDim.x;
    const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;

    from[t] = i < n ? data[i] : 0;
    __syncthreads();

    for (int reach = 1; reach < blockDim.x; reach *= 2) {
        to[t] = t >= reach ? from[t] + from[t - reach] : from[t];
        __syncthreads();
        T *old = from;
        from = to;
        to = old;
    }
    if (i < n) data[i] = from[t];
}
