__kernel void collectives(__global const int *x, __global int *out)
{
    int i = get_global_id(0), v = x[i];

    out += 6 * i;
    out[0] = work_group_reduce_add(v);
    out[1] = work_group_reduce_max(v);
    out[2] = work_group_scan_exclusive_add(v);
    out[3] = work_group_scan_inclusive_min(v);
    out[4] = work_group_broadcast(v, 5);
    out[5] = (work_group_any(v == 0) != 0) + 2 * (work_group_all(v > 0) != 0);
}
