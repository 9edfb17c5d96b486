__global__ void bits(const unsigned *x, unsigned *narrow, unsigned long long *wide)
{
    const int t = threadIdx.x;
    const unsigned a = x[t], b = x[(t + 4) % 6];

    unsigned *n = narrow + 14 * t;
    n[0] = __popc(a);
    n[1] = __clz(a);
    n[2] = __ffs(a);
    n[3] = __brev(a);
    n[4] = __umulhi(a, b);
    n[5] = __mulhi((int)a, (int)b);
    n[6] = __mul24((int)(a & 0xfff) - 2000, 300);
    n[7] = __umul24(a, b);
    n[8] = __byte_perm(a, b, 0x4703);
    n[9] = __funnelshift_l(a, b, 12);
    n[10] = __funnelshift_r(a, b, 8 * t);
    n[11] = __usad(a, b, 5);
    n[12] = __hadd((int)a, (int)b);
    n[13] = min(a, b) ^ max((int)a, (int)b);

    const unsigned long long both = (unsigned long long)a << 32 | b;
    unsigned long long *w = wide + 6 * t;
    w[0] = __popcll(both);
    w[1] = __clzll(both);
    w[2] = __ffsll(both);
    w[3] = __brevll(both);
    w[4] = __umul64hi(both, 0x9e3779b97f4a7c15ULL);
    w[5] = llabs((long long)both / 3);
}
