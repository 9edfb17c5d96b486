void add_float(volatile __global float *target, float amount)
{
    volatile __global uint *bits = (volatile __global uint *)target;
    uint seen = 0, guess;
    do {
        guess = seen;
        seen = atomic_cmpxchg(bits, guess, as_uint(as_float(guess) + amount));
    } while (seen != guess);
}

__kernel void tally(__global const int *x, __global int *stats, __global int *claimed, __global float *total)
{
    __local int tickets, ticket_sum;
    int i = get_global_id(0), v = x[i];
    if (get_local_id(0) == 0) tickets = ticket_sum = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    atomic_add(&stats[0], v);
    atomic_sub(stats + 1, v & 7);
    atomic_min(&stats[2], v - 500);
    atomic_max(&stats[3], v - 500);
    atomic_and(&stats[4], ~(1 << i));
    atomic_or(&stats[5], 1 << (v % 31));
    atomic_xor(&stats[6], v);
    if (v & 1) atomic_dec(&stats[7]);
    atomic_add(&ticket_sum, atomic_inc(&tickets));
    add_float(total, 0.25f * atomic_xchg(&claimed[i], v));

    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) atomic_add(&stats[8], ticket_sum);
}
