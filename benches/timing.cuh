#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

// 0 to 9 over and over, on the device.
template <class T> T *digits(size_t count) {
  std::vector<T> values(count);
  for (size_t i = 0; i < count; i++) values[i] = i % 10;
  T *copy;
  cudaMalloc(&copy, count * sizeof(T));
  cudaMemcpy(copy, values.data(), count * sizeof(T), cudaMemcpyHostToDevice);
  return copy;
}

// Prints the median milliseconds of a launch that follows a few others.
template <class Launch> void report(Launch launch) {
  cudaEvent_t start, end;
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  float times[9];
  for (float &time : times) {
    for (int warming = 0; warming < 3; warming++) launch();
    cudaEventRecord(start);
    launch();
    cudaEventRecord(end);
    if (cudaEventSynchronize(end) || cudaGetLastError()) exit(1);
    cudaEventElapsedTime(&time, start, end);
  }
  std::sort(times, times + 9);
  printf("%f\n", times[4]);
}
