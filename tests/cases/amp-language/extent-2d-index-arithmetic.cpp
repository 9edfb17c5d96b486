#include <amp.h>
using namespace concurrency;

int valueOrZero(const array_view<const int, 2>& grid, index<2> at) restrict(amp)
{
    return grid.extent.contains(at) ? grid[at] : 0;
}

void neighbours(const int* cells, int* transposed, int rows, int cols)
{
    const extent<2> shape(rows, cols);
    array_view<const int, 2> grid(shape, cells);
    array_view<int, 2> out(shape[1], shape[0], transposed);
    out.discard_data();
    const int area = shape.size();

    parallel_for_each(shape, [=](index<2> at) restrict(amp) {
        const index<2> down(1, 0), right(0, 1);
        int sum = valueOrZero(grid, at - down) + valueOrZero(grid, at + down) + valueOrZero(grid, at - right);

        index<2> next = at;
        next += right;
        sum += valueOrZero(grid, next);

        out(at[1], at[0]) = sum - grid[at / 2] + area;
    });
    out.synchronize();
}
