__kernel void where(__global uint *ids, __global uint *shape)
{
    size_t flat = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
    uint code = 0;
    for (uint d = 0; d < get_work_dim(); d++)
        code = code * 100 + get_group_id(d) * 10 + get_local_id(d);
    ids[flat] = code;

    if (flat < 3) {
        shape[4 * flat] = get_global_size(flat);
        shape[4 * flat + 1] = get_local_size(flat);
        shape[4 * flat + 2] = get_num_groups(flat);
        shape[4 * flat + 3] = get_global_offset(flat);
    } else if (flat == 23) {
        shape[12] = get_work_dim();
        printf("last: %06u %5.2f %v2d %s\n", code, 0.5f, (int2)(1, 2), "done");
    }
}
