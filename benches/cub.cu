// CUB's sum, minimum, maximum and OR at each size.
#include "timing.cuh"
#include <cub/cub.cuh>

struct Or {
  __device__ unsigned operator()(unsigned a, unsigned b) const { return a | b; }
};

int main() {
  size_t bytes = 1 << 24;
  unsigned *values = digits<unsigned>(1 << 28), *result = digits<unsigned>(1), *spare = digits<unsigned>(bytes / 4);
  for (int n : {1 << 24, 1 << 27, 1 << 28}) {
    report([&] { cub::DeviceReduce::Sum(spare, bytes, values, result, n); });
    report([&] { cub::DeviceReduce::Min(spare, bytes, values, result, n); });
    report([&] { cub::DeviceReduce::Max(spare, bytes, values, result, n); });
    report([&] { cub::DeviceReduce::Reduce(spare, bytes, values, result, n, Or(), 0u); });
  }
}
