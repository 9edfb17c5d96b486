#include <cooperative_groups.h>
using namespace cooperative_groups;

template <typename Group>
__device__ int sumOver(const Group &g, int *scratch, int v)
{
    const int rank = g.thread_rank();
    for (int half = g.size() / 2; half > 0; half /= 2) {
        scratch[rank] = v;
        g.sync();
        if (rank < half) v += scratch[rank + half];
        g.sync();
    }
    return v;
}

__global__ void shares(const int *x, int *totals)
{
    __shared__ int scratch[64];
    const thread_block block = this_thread_block();
    const auto tile = tiled_partition<16>(block);
    const int v = x[block.thread_index().x], which = block.thread_rank() / 16;

    const int part = sumOver(tile, scratch + 16 * which, v);
    if (tile.thread_rank() == 0) totals[which] = part;
    sync(block);

    const int whole = sumOver(block, scratch, v);
    if (block.thread_rank() == 0) totals[4] = whole;
}
