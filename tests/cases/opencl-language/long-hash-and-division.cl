ulong mix64(ulong z)
{
    z += 0x9E3779B97F4A7C15UL;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9UL;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBUL;
    return z ^ (z >> 31);
}

__kernel void hash(__global const ulong *seed, __global ulong *u, __global long *s, __global float *f)
{
    int i = get_global_id(0);
    ulong h = mix64(seed[i]);
    long n = (long)h;

    u[6 * i] = h;
    u[6 * i + 1] = h / 1000000007;
    u[6 * i + 2] = h % 10000000000UL;
    u[6 * i + 3] = mul_hi(h, seed[i]);
    u[6 * i + 4] = rotate(h, (ulong)(16 * i));
    u[6 * i + 5] = upsample((uint)popcount(h), (uint)clz(seed[i]));
    s[5 * i] = n / -12345;
    s[5 * i + 1] = n % 5000000000L;
    s[5 * i + 2] = n >> (15 * i);
    s[5 * i + 3] = n < 0 ? -n : 1L << 40;
    s[5 * i + 4] = max(n, (long)INT_MIN) / 2 + (int)n;
    f[i] = (h >> 40) * 0x1.0p-24f;
}
