__kernel void transpose_blocks(__global const int *in, __global int *out, __global int *diagonals)
{
    __local int tile[4][4], diagonal[4];
    int x = get_local_id(0), y = get_local_id(1), block = get_group_id(0);

    event_t loaded = async_work_group_copy(&tile[0][0], in + 16 * block, 16, 0);
    wait_group_events(1, &loaded);
    out[16 * block + 4 * y + x] = tile[x][y];
    if (x == y) diagonal[x] = tile[x][x];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    event_t stored = async_work_group_strided_copy(diagonals + block, diagonal, 4, 2, 0);
    wait_group_events(1, &stored);
}
