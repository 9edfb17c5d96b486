#ifndef ISPC
#error "this is ISPC source"
#endif
#if STEPS > 2 && defined(ISPC_MAJOR_VERSION)
#define START 1
#else
#define START 0
#endif

#define CALL(f, ...) f(__VA_ARGS__)
#define DEFINE_POWER(T)                                \
    static inline T power_##T(T base, uniform int e) { \
        T result = START;                              \
        for (uniform int k = 0; k < e; k++)            \
            result *= base;                            \
        return result;                                 \
    }
DEFINE_POWER(int)
DEFINE_POWER(float)

export void powers(const uniform int x[], uniform int n, uniform int ints[], uniform float floats[])
{
    foreach (i = 0 ... n) {
        ints[i] = CALL(power_int, x[i], STEPS) + TARGET_WIDTH;
        floats[i] = CALL(power_float, x[i] / PI, 2);
    }
}
