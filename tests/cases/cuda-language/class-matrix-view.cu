template <typename T>
class View {
public:
    __device__ View(T *base, int width) : base_(base), width_(width) {}
    __device__ T &operator()(int row, int col) const { return base_[row * width_ + col]; }
    __device__ T *operator[](int row) const { return base_ + row * width_; }

private:
    T *base_;
    int width_;
};

class Mean {
    float sum = 0.0f;
    int count = 0;

public:
    __device__ Mean &add(float v);
    __device__ explicit operator float() const { return sum / count; }
};

__device__ Mean &Mean::add(float v)
{
    sum += v;
    ++count;
    return *this;
}

__global__ void columnMeans(const float *in, float *out)
{
    __shared__ float storage[4 * 7];
    const View<const float> source(in, blockDim.x);
    View<float> tile(storage, 7), result{out, 6};
    const int x = threadIdx.x, y = threadIdx.y;

    tile(y, x) = source[y][x];
    __syncthreads();

    Mean mean;
    for (int row = 0; row < 4; row += 2)
        mean.add(tile(row, x)).add(tile[row + 1][x]);
    result[y][x] = tile(y, x) - static_cast<float>(mean);
}
