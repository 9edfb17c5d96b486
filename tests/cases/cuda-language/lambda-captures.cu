template <typename Body>
__device__ void forEachIndex(int n, Body body)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        body(i);
}

__global__ void captures(const int *x, int *y, int *notes, int n)
{
    const int id = blockIdx.x * blockDim.x + threadIdx.x;

    int gain = 2;
    auto early = [=](int v) { return gain * v; };  // keeps 2
    auto late = [&gain](int v) { return gain * v; };
    gain = 10;

    int visited = 0;
    forEachIndex(n, [&, id](int i) {
        y[i] = early(x[i]) + late(id);
        ++visited;
    });

    auto ticket = [next = id * 100]() mutable { return next++; };
    ticket();
    ticket();

    auto square = [](auto v) { return v * v; };
    auto distance = [&](int a, int b) -> int {
        auto difference = [a](int other) { return a - other; };
        return square(difference(b));
    };

    notes[4 * id] = visited;
    notes[4 * id + 1] = ticket();
    notes[4 * id + 2] = distance(id, 3) + (int)square(id + 0.5f);
    notes[4 * id + 3] = [&] { if (id % 2) return -gain; return gain; }();
}
