// What CUDA and C++ AMP share: the parts of C++'s standard library that kernels use.
#define __cplusplus 201703L
#define nullptr NULL
#define and &&
#define or ||
#define not !
#define xor ^
#define RAND_MAX INT_MAX
#define LLONG_MAX LONG_MAX
#define LLONG_MIN LONG_MIN
#define ULLONG_MAX ULONG_MAX
#define SIZE_MAX ULONG_MAX
typedef char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long int64_t;
typedef unsigned long uint64_t;
typedef unsigned short ushort;
typedef unsigned long ulong;

gentype abs(gentype x) { return __op_abs(x); }
long labs(long x) { return abs(x); }
long llabs(long x) { return abs(x); }
genfloat round(genfloat x) { return __round_away(x); }
long lround(genfloat x) { return round(x); }
long llround(genfloat x) { return round(x); }
long lrint(genfloat x) { return rint(x); }
long llrint(genfloat x) { return rint(x); }
genfloat scalbn(genfloat x, int exponent) { return ldexp(x, exponent); }
void sincos(genfloat x, auto *sine, auto *cosine) {
    *sine = sin(x);
    *cosine = cos(x);
}
template <class T> void swap(T &a, T &b) {
    const T held = a;
    a = b;
    b = held;
}

template <class T> struct numeric_limits {
    static T max() {
        if (!__is_float(T())) return __most(T());
        return sizeof(T) == 4 ? FLT_MAX : DBL_MAX;
    }
    static T min() {
        if (!__is_float(T())) return __least(T());
        return sizeof(T) == 4 ? FLT_MIN : DBL_MIN;
    }
    static T lowest() { return __is_float(T()) ? -max() : min(); }
    static T epsilon() { return sizeof(T) == 4 ? FLT_EPSILON : DBL_EPSILON; }
    static T infinity() { return INFINITY; }
    static T quiet_NaN() { return NAN; }
};
template <class A, class B> struct is_same { static const bool value = false; };
template <class A> struct is_same<A, A> { static const bool value = true; };
template <class T> struct is_floating_point { static const bool value = __is_float(T()); };
template <class T> struct is_integral { static const bool value = !__is_float(T()); };
