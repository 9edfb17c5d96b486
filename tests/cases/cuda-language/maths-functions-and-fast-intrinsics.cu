#include <math.h>

__global__ void tabulate(const float *x, float *table)
{
    const float v = x[threadIdx.x];
    float *out = table + 28 * threadIdx.x;

    *out++ = sqrtf(v);
    *out++ = rsqrtf(v);
    *out++ = cbrtf(-v);
    *out++ = expf(-v);
    *out++ = exp2f(v);
    *out++ = expm1f(v);
    *out++ = logf(v);
    *out++ = log2f(v);
    *out++ = log10f(v);
    *out++ = log1pf(v);
    *out++ = powf(v, 2.5f);
    *out++ = tanhf(v);
    *out++ = atan2f(v, -1.0f);
    *out++ = acosf(v / 3);
    *out++ = hypotf(v, 2.0f);
    *out++ = erff(v);
    *out++ = fmodf(-v, 0.4f);
    *out++ = fmaf(v, v, copysignf(1.0f, 1.0f - v));

    float sine, cosine, whole;
    sincosf(v, &sine, &cosine);
    *out++ = sine - 2 * cosine;
    *out++ = modff(v, &whole);
    *out++ = whole;

    *out++ = __expf(v);
    *out++ = __logf(v);
    *out++ = __sinf(v) * __cosf(v);
    *out++ = __powf(v, 1.5f);
    *out++ = __fdividef(1.0f, v);
    *out++ = __saturatef(v - 0.5f);
    *out++ = __fadd_rn(__fmul_rn(v, v), __frcp_rn(v));
}
