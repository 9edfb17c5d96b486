__global__ void roundings(const float *x, float *floats, int *ints)
{
    const float v = x[threadIdx.x];

    float *f = floats + 7 * threadIdx.x;
    f[0] = floorf(v);
    f[1] = ceilf(v);
    f[2] = truncf(v);
    f[3] = roundf(v);  // ties go away from zero
    f[4] = rintf(v);   // ties go to the even neighbour
    f[5] = __uint_as_float(__float_as_uint(v) ^ 0x80000000u);
    f[6] = fminf(fabsf(v), ldexpf(__int2float_rn(3), -1));

    int *n = ints + 7 * threadIdx.x;
    n[0] = __float2int_rn(v);
    n[1] = __float2int_rz(v);
    n[2] = __float2int_rd(v);
    n[3] = __float2int_ru(v);
    n[4] = __float_as_int(v);
    n[5] = signbit(v) ? 1 : 0;
    n[6] = isinf(v > 100.0f ? INFINITY : v) ? 1 : 0;
}
