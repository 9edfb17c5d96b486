template <typename T>
__device__ void order(T &a, T &b)
{
    if (b < a) {
        auto held = a;
        a = b;
        b = held;
    }
}

__device__ int &at(int *matrix, int row, int col) { return matrix[row * 3 + col]; }

__device__ auto gap(const int &low, const int &high) -> int { return high - low; }

__global__ void sortTriples(int *data, int *spread)
{
    __shared__ int middle[8];
    const auto t = threadIdx.x;

    int first = at(data, t, 0);
    auto &second = middle[t];
    auto &third = at(data, t, 2);
    second = at(data, t, 1);

    order(first, second);
    order(second, third);
    order(first, second);
    at(data, t, 0) = first;
    at(data, t, 1) = second;
    __syncthreads();

    int steps[3] = {gap(first, second), gap(second, third), gap(0, middle[(t + 1) % 8])};
    for (auto &step : steps) step *= 2;
    decltype(first) sum = 0;
    for (const auto step : steps) sum += step;
    auto *slot = spread + t;
    *slot = sum;
}
