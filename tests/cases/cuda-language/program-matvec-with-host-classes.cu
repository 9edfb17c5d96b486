#include <algorithm>
#include <iostream>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

template <typename T>
class DeviceBuffer {
public:
    explicit DeviceBuffer(const std::vector<T> &host) : bytes_(host.size() * sizeof(T))
    {
        if (cudaMalloc(&data_, bytes_) != cudaSuccess) throw std::runtime_error("out of memory");
        cudaMemcpy(data_, host.data(), bytes_, cudaMemcpyHostToDevice);
    }
    DeviceBuffer(const DeviceBuffer &) = delete;
    ~DeviceBuffer() { cudaFree(data_); }

    T *get() const noexcept { return data_; }
    void copyTo(std::vector<T> &host) const { cudaMemcpy(host.data(), data_, bytes_, cudaMemcpyDeviceToHost); }

private:
    T *data_ = nullptr;
    std::size_t bytes_;
};

static const std::string banner = R"(row sums { "matrix times vector")";

template <typename T, int Lanes>
__global__ void matVec(const T *matrix, const T *vec, T *out, int rows, int cols)
{
    __shared__ T partial[2][Lanes];
    const int row = blockIdx.x * blockDim.y + threadIdx.y;

    T sum{};
    for (int c = threadIdx.x; row < rows && c < cols; c += Lanes) sum += matrix[row * cols + c] * vec[c];
    partial[threadIdx.y][threadIdx.x] = sum;
    __syncthreads();

    if (threadIdx.x == 0 && row < rows) {
#pragma unroll
        for (int k = 1; k < Lanes; ++k) sum += partial[threadIdx.y][k];
        out[row] = sum;
    }
}

std::ostream &operator<<(std::ostream &stream, const std::vector<float> &values)
{
    std::for_each(values.begin(), values.end(), [&](float v) { stream << v << ' '; });
    return stream;
}

int main()
{
    try {
        std::vector<float> matrix(5 * 20), vec(20, 1.0f), out(5);
        std::iota(matrix.begin(), matrix.end(), 0.0f);
        DeviceBuffer<float> m(matrix), v(vec), o(out);

        dim3 block(8, 2);
        matVec<float, 8><<<3, block>>>(m.get(), v.get(), o.get(), 5, 20);
        o.copyTo(out);
        std::cout << banner << '\n' << out << std::endl;
    } catch (const std::exception &error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
    return 0;
}
