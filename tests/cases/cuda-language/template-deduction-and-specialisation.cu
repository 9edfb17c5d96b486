template <typename T>
__device__ T clampTo(T v, T lo, T hi) { return v < lo ? lo : (v > hi ? hi : v); }

template <typename T>
__device__ T halve(T v) { return v / 2; }

template <>
__device__ int halve<int>(int v) { return v >> 1; }  // rounds down, not towards zero

__device__ float halve(float v) { return v * 0.5f + 100.0f; }

template <typename T, int N>
__device__ T total(const T (&items)[N])
{
    T sum = T();
    for (int k = 0; k < N; ++k) sum += items[k];
    return sum;
}

template <typename To, typename From>
__device__ To loadAs(const From *p) { return To(*p); }

template <typename T>
__global__ void measure(const T *raw, int *ints, float *floats)
{
    const int i = threadIdx.x;
    const int wide = loadAs<int>(raw + i);
    int parts[] = {clampTo(wide, -100, 100), i, 1000};

    ints[3 * i] = halve(raw[i]);
    ints[3 * i + 1] = halve(wide);
    ints[3 * i + 2] = total(parts);
    floats[2 * i] = halve(loadAs<float>(&raw[i]));
    floats[2 * i + 1] = halve<float>(clampTo<float>(wide, -5.5f, 8));
}
