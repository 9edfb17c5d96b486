#ifndef GAIN
#define GAIN 1
#endif

#define CAT_(a, b) a##b
#define CAT(a, b) CAT_(a, b)
#define T int
#define SQUARE(v) ((v) * (v))
#define CARELESS_SQUARE(v) v * v
#define SWAP(a, b) \
    do { T t_ = (a); (a) = (b); (b) = t_; } while (0)

#define OPERATIONS(X) X(plus, +) X(minus, -)
#define DEFINE(name, op) T apply_##name(T a, T b) { return a op b; }
OPERATIONS(DEFINE)

#if defined(GAIN) && GAIN * 2 > 10
#  define BIAS 1000
#elif (GAIN & 1) && !defined NO_BIAS && __OPENCL_VERSION__ >= 120
#  define BIAS 100
#else
#  error "GAIN must be odd or large"
#endif

#if 0
this text is never compiled
#endif

__kernel void expand(__global const T *x, __global T *out)
{
    int i = get_global_id(0);
    CAT(T, 2) pair = (CAT(T, 2))(x[i], GAIN);
    T low = pair.x, high = pair.y;
    if (low > high) SWAP(low, high); else high += BIAS;

    out += 7 * i;
    out[0] = SQUARE(SQUARE(x[i] + 1));
    out[1] = CARELESS_SQUARE(x[i] + 1);
    out[2] = apply_plus(low, high);
    out[3] = CAT(apply_, minus)(low, high);
    out[4] = __LINE__;
#undef BIAS
#define BIAS -1
    out[5] = 5 -BIAS;
#define low (low * 2)   /* a macro is not expanded inside itself */
    out[6] = low;
}
