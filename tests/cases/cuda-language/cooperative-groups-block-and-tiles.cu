#include <cooperative_groups.h>
namespace cg = cooperative_groups;

template <unsigned Size>
__device__ int tileSum(cg::thread_block_tile<Size> tile, int v)
{
    for (int d = tile.size() / 2; d > 0; d /= 2) v += tile.shfl_down(v, d);
    return tile.shfl(v, 0);
}

__global__ void groupSums(const int *x, int *blockSums, int *tileFacts)
{
    __shared__ int warpSums[2];
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
    cg::thread_block_tile<8> eight = cg::tiled_partition<8>(block);

    const int b = block.group_index().x;
    const int v = x[b * block.size() + block.thread_rank()];

    const int sum = tileSum(warp, v);
    if (warp.thread_rank() == 0) warpSums[warp.meta_group_rank()] = sum;
    block.sync();
    if (block.thread_rank() == 0) blockSums[b] = warpSums[0] + warpSums[1];

    const int small = tileSum(eight, v);
    const unsigned odd = eight.ballot(v % 2);
    const int votes = (eight.any(v > 45) ? 10 : 0) + (eight.all(v > 4) ? 1 : 0);
    const int near = eight.shfl_xor(v, 5) * 100 + eight.shfl_up(v, 1);
    if (eight.thread_rank() == 7) {
        int *out = tileFacts + 4 * (b * eight.meta_group_size() + eight.meta_group_rank());
        out[0] = small;
        out[1] = odd;
        out[2] = votes;
        out[3] = near;
    }
}
