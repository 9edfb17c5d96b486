#pragma OPENCL EXTENSION cl_khr_subgroups : enable

__kernel void collectives(__global const int *x, __global int *out)
{
    int i = get_global_id(0), v = x[i];
    uint lane = get_sub_group_local_id(), size = get_sub_group_size();

    out += 10 * i;
    out[0] = 1000 * get_num_sub_groups() + 100 * get_sub_group_id() + 10 * size + lane;
    out[1] = sub_group_reduce_add(v);
    out[2] = sub_group_reduce_min(v - 20);
    out[3] = sub_group_scan_inclusive_add(v);
    out[4] = sub_group_scan_exclusive_add(v);
    out[5] = sub_group_scan_inclusive_max(v);
    out[6] = sub_group_broadcast(v, 3);
    out[7] = (sub_group_any(v == 0) != 0) + 2 * (sub_group_all(v > 0) != 0);
    out[8] = sub_group_shuffle(v, (lane + 1) % size);
    out[9] = sub_group_shuffle_xor(v, 1);
}
