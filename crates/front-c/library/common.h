// What all four dialects have. The library is C++ in every dialect, and macros named LIB_… are
// private to it.
//
// A function whose parameters are gentype, genfloat or genint takes any number, float or integer,
// converts those arguments to one type, and works on each component of a vector. Names that start
// with __ and have no definition here are the intrinsics in sema/intrinsic.rs.
typedef int gentype;
typedef float genfloat;
typedef int genint;
typedef unsigned long size_t;
typedef long ptrdiff_t;
typedef long intptr_t;
typedef unsigned long uintptr_t;
typedef unsigned int uint;

#define NULL ((void *)0)
#define CHAR_BIT 8
#define CHAR_MAX 127
#define CHAR_MIN (-128)
#define SCHAR_MAX 127
#define SCHAR_MIN (-128)
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define SHRT_MIN (-32768)
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-2147483647 - 1)
#define UINT_MAX 0xffffffffu
#define LONG_MAX 0x7fffffffffffffffll
#define LONG_MIN (-LONG_MAX - 1)
#define ULONG_MAX 0xffffffffffffffffull
#define INT8_MAX SCHAR_MAX
#define INT8_MIN SCHAR_MIN
#define UINT8_MAX UCHAR_MAX
#define INT16_MAX SHRT_MAX
#define INT16_MIN SHRT_MIN
#define UINT16_MAX USHRT_MAX
#define INT32_MAX INT_MAX
#define INT32_MIN INT_MIN
#define UINT32_MAX UINT_MAX
#define INT64_MAX LONG_MAX
#define INT64_MIN LONG_MIN
#define UINT64_MAX ULONG_MAX
#define FLT_MAX 0x1.fffffep127f
#define FLT_MIN 0x1p-126f
#define FLT_EPSILON 0x1p-23f
#define DBL_MAX 0x1.fffffffffffffp1023l
#define DBL_MIN 0x1p-1022l
#define DBL_EPSILON 0x1p-52l
#define INFINITY (1.0f / 0.0f)
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#define NAN __quiet_nan()
#define M_E 2.718281828459045235l
#define M_LOG2E 1.442695040888963407l
#define M_LOG10E 0.434294481903251828l
#define M_LN2 0.693147180559945309l
#define M_LN10 2.302585092994045684l
#define M_PI 3.141592653589793238l
#define M_PI_2 (M_PI / 2)
#define M_PI_4 (M_PI / 4)
#define M_1_PI (1 / M_PI)
#define M_2_PI (2 / M_PI)
#define M_2_SQRTPI 1.128379167095512574l
#define M_SQRT2 1.414213562373095049l
#define M_SQRT1_2 (M_SQRT2 / 2)
#define assert(holds) __assert(holds)

void __assert(bool holds) {
    __require(holds, "fails this assertion");
    // The status that a shell gives a process that has aborted.
    if (__on_host()) if (!holds) __service_exit(0, 134);
}
float __quiet_nan() { return __bits(0x7fc00000, 0.0f); }

#define LIB_UNARY(name, op) genfloat name(genfloat x) { return __op_##op(x); }
#define LIB_MATH(name) LIB_UNARY(name, name)
LIB_MATH(sin) LIB_MATH(cos) LIB_MATH(tan) LIB_MATH(asin) LIB_MATH(acos) LIB_MATH(atan)
LIB_MATH(sinh) LIB_MATH(cosh) LIB_MATH(tanh) LIB_MATH(asinh) LIB_MATH(acosh) LIB_MATH(atanh)
LIB_MATH(exp) LIB_MATH(exp2) LIB_MATH(expm1) LIB_MATH(log) LIB_MATH(log2) LIB_MATH(log1p)
LIB_MATH(sqrt) LIB_MATH(cbrt) LIB_MATH(erf) LIB_MATH(erfc) LIB_MATH(lgamma) LIB_MATH(tgamma)
LIB_MATH(floor) LIB_MATH(ceil) LIB_MATH(trunc)
LIB_UNARY(fabs, abs) LIB_UNARY(rint, round) LIB_UNARY(nearbyint, round)

gentype min(gentype a, gentype b) { return __op_min(a, b); }
gentype max(gentype a, gentype b) { return __op_max(a, b); }
gentype clamp(gentype x, gentype low, gentype high) { return min(max(x, low), high); }
genfloat fmin(genfloat a, genfloat b) { return min(a, b); }
genfloat fmax(genfloat a, genfloat b) { return max(a, b); }
genfloat fmod(genfloat a, genfloat b) { return __op_rem(a, b); }
genfloat atan2(genfloat y, genfloat x) { return __op_atan2(y, x); }
genfloat fma(genfloat a, genfloat b, genfloat c) { return __op_fma(a, b, c); }
genfloat ldexp(genfloat x, int exponent) { return __op_ldexp(x, exponent); }
genfloat rsqrt(genfloat x) { return 1 / sqrt(x); }
genfloat log10(genfloat x) {
    const auto near = log2(x) * (genfloat)0.301029995663981195l;
    // Host code counts digits with it, so a power of ten must come out whole.
    return __on_host() && exp10(rint(near)) == x ? rint(near) : near;
}
genfloat exp10(genfloat x) { return pow((genfloat)10, x); }
genfloat hypot(genfloat a, genfloat b) {
    const auto large = max(fabs(a), fabs(b));
    const auto ratio = min(fabs(a), fabs(b)) / large;
    return large == 0 || isinf(large) ? large : large * sqrt(1 + ratio * ratio);
}
genfloat pow(genfloat x, genfloat y) {
    if (__is_constant(y) && y == 2) return x * x;
    return __op_pow(x, y);
}
genfloat fdim(genfloat a, genfloat b) { return a <= b ? 0 : a - b; }
genfloat sinpi(genfloat x) { return sin((x - 2 * rint(x / 2)) * (genfloat)M_PI); }
genfloat cospi(genfloat x) { return cos((x - 2 * rint(x / 2)) * (genfloat)M_PI); }
genfloat remainder(genfloat a, genfloat b) {
    const auto size = fabs(b);
    const auto twice = fmod(fabs(a), 2 * size);
    const auto rest = twice >= size ? twice - size : twice;
    const auto nearest =
        2 * rest > size || (2 * rest == size && twice >= size) ? rest - size : rest;
    return signbit(a) ? -nearest : nearest;
}
bool isnan(genfloat x) { return (__unsigned(x) << 1) > (__unsigned((genfloat)INFINITY) << 1); }
bool isinf(genfloat x) { return (__unsigned(x) << 1) == (__unsigned((genfloat)INFINITY) << 1); }
bool isfinite(genfloat x) { return (__unsigned(x) << 1) < (__unsigned((genfloat)INFINITY) << 1); }
bool isnormal(genfloat x) {
    return isfinite(x) && (__unsigned(x) & __unsigned((genfloat)INFINITY)) != 0;
}
bool signbit(genfloat x) { return (__unsigned(x) >> (8 * sizeof(x) - 1)) != 0; }
genfloat copysign(genfloat x, genfloat y) {
    return __bits(__unsigned(x) << 1 >> 1 | (__unsigned(y) & __unsigned(-(genfloat)0)), x);
}
genfloat nextafter(genfloat x, genfloat y) {
    const auto bits = __unsigned(x);
    const auto least = __bits(bits * 0 + 1, x);
    return x == y               ? y
         : isnan(x) || isnan(y) ? x + y
         : x == 0               ? copysign(least, y)
                                : __bits((x < y) == (x > 0) ? bits + 1 : bits - 1, x);
}
int ilogb(genfloat x) { return x == 0 ? INT_MIN : !isfinite(x) ? INT_MAX : __op_exponent(x) - 1; }
genfloat logb(genfloat x) {
    return x == 0 ? -(genfloat)INFINITY : !isfinite(x) ? fabs(x) : (genfloat)ilogb(x);
}
genfloat frexp(genfloat x, auto *exponent) {
    const auto power = __op_exponent(x);
    *exponent = power;
    return ldexp(x, -power);
}
genfloat modf(genfloat x, auto *whole) {
    *whole = trunc(x);
    return copysign(isinf(x) ? 0 : x - trunc(x), x);
}
genfloat __round_away(genfloat x) {
    return fabs(x - trunc(x)) >= 0.5f ? trunc(x) + copysign((genfloat)1, x) : trunc(x);
}

template <class T> T __least(T like) {
    return __is_signed(like) ? (T)(1ull << (8 * sizeof(T) - 1)) : (T)0;
}
template <class T> T __most(T like) { return (T)~__least(like); }
genint __count_ones(genint x) { return __op_popcount(__unsigned(x)); }
genint __leading_zeros(genint x) {
    return __op_leadingzeros(__unsigned(x)) - (sizeof(x) < 4 ? 32 - 8 * (int)sizeof(x) : 0);
}
genint __trailing_zeros(genint x) {
    return min((int)__op_trailingzeros(__unsigned(x)), 8 * (int)sizeof(x));
}
genint __add_saturated(genint a, genint b) {
    const auto sum = (genint)(a + b);
    if (!__is_signed(a)) return sum < a ? __most(a) : sum;
    return ((sum ^ a) & (sum ^ b)) < 0 ? (a < 0 ? __least(a) : __most(a)) : sum;
}
genint __subtract_saturated(genint a, genint b) {
    const auto difference = (genint)(a - b);
    if (!__is_signed(a)) return a < b ? (genint)0 : difference;
    return ((a ^ b) & (difference ^ a)) < 0 ? (a < 0 ? __least(a) : __most(a)) : difference;
}
genint __half_sum(genint a, genint b) { return (a >> 1) + (b >> 1) + (a & b & 1); }
genint __half_sum_up(genint a, genint b) { return (a >> 1) + (b >> 1) + ((a | b) & 1); }
genint __high_product(genint a, genint b) {
    if (sizeof(a) < 8)
        return __is_signed(a) ? (long)a * b >> 8 * sizeof(a)
                              : (unsigned long)a * b >> 8 * sizeof(a);
    const unsigned long x = a;
    const unsigned long y = b;
    const unsigned long low = 0xffffffffull;
    const auto middle = (x >> 32) * (y & low) + ((x & low) * (y & low) >> 32);
    const auto high =
        (x >> 32) * (y >> 32) + (middle >> 32) + (((middle & low) + (x & low) * (y >> 32)) >> 32);
    return high - (a < 0 ? y : 0) - (b < 0 ? x : 0);
}

// Rounding modes are 0 towards zero, 1 to even, 2 up and 3 down.
genfloat __rounded(genfloat x, int mode) {
    return mode == 0 ? x : mode == 1 ? rint(x) : mode == 2 ? ceil(x) : floor(x);
}
template <class T> T __to_integer(gentype x, T least, T most, int mode, bool saturates) {
    if (__is_float(x)) {
        const auto whole = __rounded(x, mode);
        return !saturates     ? (T)whole
             : isnan(x)       ? (T)0
             : whole <= least ? least
             : whole >= most  ? most
                              : (T)whole;
    }
    if (!saturates) return x;
    return x < 0 ? (x < (long)least ? least : (T)x)
                 : ((unsigned long)x > (unsigned long)most ? most : (T)x);
}
template <class T> T __to_float(gentype x, T, T, int mode, bool) {
    const T nearest = x;
    if (mode == 1) return nearest;
    bool is_above = (gentype)nearest > x;
    if (!__is_float(x)) is_above |= nearest >= 2 * (T)(__most(x) / 2 + 1);
    const bool is_below = (gentype)nearest < x;
    const bool goes_up = mode == 2 || (mode == 0 && x < 0);
    return (goes_up ? is_below : is_above) ? nextafter(nearest, (T)(goes_up ? INFINITY : -INFINITY))
                                           : nearest;
}

void *memcpy(void *to, const void *from, size_t bytes) {
    if (__on_host()) __copy_bytes(to, from, bytes);
    else if (__is_constant(bytes) && bytes == 4) *(uint *)to = *(const uint *)from;
    else for (auto i = 0u; i < bytes; i++) ((char *)to)[i] = ((const char *)from)[i];
    return to;
}
void *memset(void *to, int byte, size_t bytes) {
    if (__on_host()) __fill_bytes(to, byte, bytes);
    else for (auto i = 0u; i < bytes; i++) ((char *)to)[i] = byte;
    return to;
}

uint __subgroup_lane() { return __lane_index() & (__width() - 1); }
