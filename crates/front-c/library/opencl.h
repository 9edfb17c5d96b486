// OpenCL C 1.2, with the sub-group and work-group functions.
#define __OPENCL_VERSION__ 120
#define __OPENCL_C_VERSION__ 120
#define CL_VERSION_1_0 100
#define CL_VERSION_1_1 110
#define CL_VERSION_1_2 120
#define __ENDIAN_LITTLE__ 1
#define cl_khr_fp64 1
#define cl_khr_subgroups 1
#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2
#define MAXFLOAT FLT_MAX
#define FLT_DIG 6
#define FLT_MANT_DIG 24
#define FLT_MAX_EXP 128
#define FLT_MIN_EXP (-125)
#define FLT_RADIX 2
#define M_E_F ((float)M_E)
#define M_LOG2E_F ((float)M_LOG2E)
#define M_LOG10E_F ((float)M_LOG10E)
#define M_LN2_F ((float)M_LN2)
#define M_LN10_F ((float)M_LN10)
#define M_PI_F ((float)M_PI)
#define M_PI_2_F ((float)M_PI_2)
#define M_PI_4_F ((float)M_PI_4)
#define M_1_PI_F ((float)M_1_PI)
#define M_2_PI_F ((float)M_2_PI)
#define M_2_SQRTPI_F ((float)M_2_SQRTPI)
#define M_SQRT2_F ((float)M_SQRT2)
#define M_SQRT1_2_F ((float)M_SQRT1_2)
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned long ulong;
typedef uint cl_mem_fence_flags;
typedef int event_t;

#define LIB_AXES(name, value, otherwise)        \
    size_t name(uint axis) {                    \
        return (uint)(axis == 0   ? value(0)    \
                      : axis == 1 ? value(1)    \
                      : axis == 2 ? value(2)    \
                                  : otherwise); \
    }
#define LIB_GLOBAL_ID(axis) __group_id(axis) * __group_size(axis) + __lane_id(axis)
#define LIB_GLOBAL_SIZE(axis) __group_count(axis) * __group_size(axis)
LIB_AXES(get_local_id, __lane_id, 0)
LIB_AXES(get_group_id, __group_id, 0)
LIB_AXES(get_global_id, LIB_GLOBAL_ID, 0)
LIB_AXES(get_local_size, __group_size, 1)
LIB_AXES(get_num_groups, __group_count, 1)
LIB_AXES(get_global_size, LIB_GLOBAL_SIZE, 1)
size_t get_global_offset(uint axis) { return 0; }
size_t get_local_linear_id() { return __lane_index(); }
size_t get_global_linear_id() {
    return (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0)
         + get_global_id(0);
}
uint get_work_dim() { return get_global_size(2) > 1 ? 3 : get_global_size(1) > 1 ? 2 : 1; }

void barrier(uint flags) { __barrier(flags & CLK_LOCAL_MEM_FENCE, flags & CLK_GLOBAL_MEM_FENCE); }
void work_group_barrier(uint flags) { barrier(flags); }
void mem_fence(uint flags) { __fence(true); }
void read_mem_fence(uint flags) { __fence(true); }
void write_mem_fence(uint flags) { __fence(true); }
void prefetch(auto *p, size_t count) {}

// The lanes share the copying, which is finished once they have all waited.
event_t async_work_group_strided_copy(auto *to, auto *from, size_t count, size_t stride,
                                      event_t event) {
    for (uint i = __lane_index(); i < count; i += __lanes())
        to[__is_shared(to) ? i : i * stride] = from[__is_shared(to) ? i * stride : i];
    return event;
}
event_t async_work_group_copy(auto *to, auto *from, size_t count, event_t event) {
    return async_work_group_strided_copy(to, from, count, 1, event);
}
void wait_group_events(int count, event_t *events) { __barrier(1, 1); }

auto abs(genint x) { return __unsigned(__op_abs(x)); }
auto abs_diff(genint a, genint b) { return __unsigned((genint)(a > b ? a - b : b - a)); }
genint add_sat(genint a, genint b) { return __add_saturated(a, b); }
genint sub_sat(genint a, genint b) { return __subtract_saturated(a, b); }
genint hadd(genint a, genint b) { return __half_sum(a, b); }
genint rhadd(genint a, genint b) { return __half_sum_up(a, b); }
genint clz(genint x) { return __leading_zeros(x); }
genint ctz(genint x) { return __trailing_zeros(x); }
genint popcount(genint x) { return __count_ones(x); }
genint mul_hi(genint a, genint b) { return __high_product(a, b); }
genint mad_hi(genint a, genint b, genint c) { return mul_hi(a, b) + c; }
genint mad_sat(genint a, genint b, genint c) {
    const genint sum = a * b + c;
    const genint carry = __unsigned(sum) < __unsigned(c);
    const genint high = mul_hi(a, b) + carry - (c < 0);
    return high == (genint)(sum < 0 ? -1 : 0) ? sum : high < 0 ? __least(a) : __most(a);
}
genint rotate(genint x, genint count) {
    const int bits = 8 * sizeof(x);
    const int by = count & (bits - 1);
    return __unsigned(x) << by | __unsigned(x) >> ((bits - by) & (bits - 1));
}
auto upsample(genint high, auto low) {
    if (sizeof(high) == 1) {
        if (__is_signed(high)) return (short)(high << 8 | low);
        return (ushort)(high << 8 | low);
    }
    if (sizeof(high) == 2) {
        if (__is_signed(high)) return (int)high << 16 | low;
        return (uint)high << 16 | low;
    }
    if (__is_signed(high)) return (long)high << 32 | low;
    return (ulong)high << 32 | low;
}
genint mul24(genint a, genint b) {
    __require(a << 8 >> 8 == a && b << 8 >> 8 == b, "passes an operand that does not fit 24 bits");
    return a * b;
}
genint mad24(genint a, genint b, genint c) { return mul24(a, b) + c; }
gentype bitselect(gentype a, gentype b, gentype c) {
    return __bits(__unsigned((gentype)a) & ~__unsigned(c) | __unsigned(b) & __unsigned(c), a);
}

genfloat round(genfloat x) { return __round_away(x); }
genfloat mad(genfloat a, genfloat b, genfloat c) { return a * b + c; }
genfloat divide(genfloat a, genfloat b) { return a / b; }
genfloat recip(genfloat x) { return 1 / x; }
genfloat powr(genfloat x, genfloat y) { return pow(x, y); }
genfloat pown(genfloat x, int n) { return pow(x, (genfloat)n); }
genfloat rootn(genfloat x, int n) {
    return n & 1 ? copysign(pow(fabs(x), 1 / (genfloat)n), x) : pow(x, 1 / (genfloat)n);
}
genfloat tanpi(genfloat x) { return sinpi(x) / cospi(x); }
genfloat asinpi(genfloat x) { return asin(x) / (genfloat)M_PI; }
genfloat acospi(genfloat x) { return acos(x) / (genfloat)M_PI; }
genfloat atanpi(genfloat x) { return atan(x) / (genfloat)M_PI; }
genfloat atan2pi(genfloat y, genfloat x) { return atan2(y, x) / (genfloat)M_PI; }
genfloat maxmag(genfloat a, genfloat b) {
    return fabs(a) > fabs(b) ? a : fabs(b) > fabs(a) ? b : max(a, b);
}
genfloat minmag(genfloat a, genfloat b) {
    return fabs(a) < fabs(b) ? a : fabs(b) < fabs(a) ? b : min(a, b);
}
genfloat degrees(genfloat x) { return x * (genfloat)(180 / M_PI); }
genfloat radians(genfloat x) { return x * (genfloat)(M_PI / 180); }
genfloat mix(genfloat a, genfloat b, genfloat share) { return a + (b - a) * share; }
genfloat step(genfloat edge, genfloat x) { return x < edge ? (genfloat)0 : (genfloat)1; }
genfloat smoothstep(genfloat low, genfloat high, genfloat x) {
    const auto t = clamp((x - low) / (high - low), 0, 1);
    return t * t * (3 - 2 * t);
}
genfloat sign(genfloat x) { return x > 0 ? 1 : x < 0 ? -1 : isnan(x) ? 0 : x; }
genfloat fract(genfloat x, auto *whole) {
    *whole = floor(x);
    return min(x - floor(x), nextafter((genfloat)1, (genfloat)0));
}
genfloat sincos(genfloat x, auto *cosine) {
    *cosine = cos(x);
    return sin(x);
}
#define LIB_RELATION(name, holds) bool name(genfloat a, genfloat b) { return holds; }
LIB_RELATION(isequal, a == b)
LIB_RELATION(isnotequal, a != b)
LIB_RELATION(isgreater, a > b)
LIB_RELATION(isgreaterequal, a >= b)
LIB_RELATION(isless, a < b)
LIB_RELATION(islessequal, a <= b)
LIB_RELATION(islessgreater, a < b || a > b)
LIB_RELATION(isordered, !isnan(a) && !isnan(b)) LIB_RELATION(isunordered, isnan(a) || isnan(b))

half __to_half(genfloat x, int mode) {
    const half nearest = x;
    const bool goes_up = mode == 2 || (mode == 0 && x < 0);
    const bool is_past = mode != 1 && (goes_up ? nearest < x : nearest > x);
    const ushort bits = __unsigned(nearest);
    const ushort neighbour = goes_up == signbit(x) ? bits - 1 : bits + 1;
    return is_past ? __bits(neighbour, nearest) : nearest;
}

#define LIB_ATOMICS(prefix)                                                 \
    auto prefix##_add(auto *p, auto v) { return __atomic_add(p, v); }       \
    auto prefix##_sub(auto *p, auto v) { return __atomic_sub(p, v); }       \
    auto prefix##_min(auto *p, auto v) { return __atomic_min(p, v); }       \
    auto prefix##_max(auto *p, auto v) { return __atomic_max(p, v); }       \
    auto prefix##_and(auto *p, auto v) { return __atomic_and(p, v); }       \
    auto prefix##_or(auto *p, auto v) { return __atomic_or(p, v); }         \
    auto prefix##_xor(auto *p, auto v) { return __atomic_xor(p, v); }       \
    auto prefix##_xchg(auto *p, auto v) { return __atomic_exchange(p, v); } \
    auto prefix##_cmpxchg(auto *p, auto expected, auto v) {                 \
        return __atomic_compare(p, v, expected);                            \
    }                                                                       \
    auto prefix##_inc(auto *p) { return __atomic_add(p, 1); }               \
    auto prefix##_dec(auto *p) { return __atomic_sub(p, 1); }
LIB_ATOMICS(atomic) LIB_ATOMICS(atom)

uint get_max_sub_group_size() { return min(__width(), __lanes()); }
uint get_num_sub_groups() { return (__lanes() + __width() - 1) / __width(); }
uint get_sub_group_id() { return __lane_index() / __width(); }
uint get_sub_group_local_id() { return __subgroup_lane(); }
uint get_sub_group_size() {
    return min((uint)__width(), __lanes() - get_sub_group_id() * __width());
}
void sub_group_barrier(uint flags) { __subgroup_barrier(0u); }
int sub_group_all(int holds) { return __reduce_and(holds != 0); }
int sub_group_any(int holds) { return __reduce_or(holds != 0); }
gentype sub_group_broadcast(gentype x, uint lane) { return __shuffle(x, lane); }
gentype sub_group_broadcast_first(gentype x) { return __first(x); }
gentype sub_group_shuffle(gentype x, uint lane) { return __shuffle(x, lane); }
gentype sub_group_shuffle_xor(gentype x, uint mask) {
    return __shuffle(x, __subgroup_lane() ^ mask);
}
gentype sub_group_shuffle_up(gentype x, uint by) { return __shuffle(x, __subgroup_lane() - by); }
gentype sub_group_shuffle_down(gentype x, uint by) { return __shuffle(x, __subgroup_lane() + by); }
uint4 sub_group_ballot(int holds) {
    const auto votes = __ballot(holds != 0);
    return (uint4)((uint)votes, (uint)(votes >> 32), 0, 0);
}
template <class T> T __lowest(T like) {
    if (__is_float(like)) return -INFINITY;
    return __least(like);
}
template <class T> T __highest(T like) {
    if (__is_float(like)) return INFINITY;
    return __most(like);
}
// Each sub-group scans its own lanes, then every lane joins the totals of the first `count`
// sub-groups to `start`.
// In the library, a shared array without a length has an element for each sub-group.
#define LIB_COLLECTIVES(op, identity, combine)                                       \
    gentype sub_group_reduce_##op(gentype x) { return __reduce_##op(x); }            \
    gentype sub_group_scan_inclusive_##op(gentype x) { return __inclusive_##op(x); } \
    gentype sub_group_scan_exclusive_##op(gentype x) { return __exclusive_##op(x); } \
    gentype __workgroup_##op(gentype x, gentype start, uint count) {                 \
        __local gentype totals[];                                                    \
        const gentype own = __reduce_##op(x);                                        \
        if (__subgroup_lane() == 0) totals[get_sub_group_id()] = own;                \
        __barrier(1, 1);                                                             \
        gentype total = start;                                                       \
        for (uint i = 0; i < count; i++) total = combine;                            \
        __barrier(1, 0);                                                             \
        return total;                                                                \
    }                                                                                \
    gentype work_group_reduce_##op(gentype x) {                                      \
        return __workgroup_##op(x, identity, get_num_sub_groups());                  \
    }                                                                                \
    gentype work_group_scan_inclusive_##op(gentype x) {                              \
        return __workgroup_##op(x, __inclusive_##op(x), get_sub_group_id());         \
    }                                                                                \
    gentype work_group_scan_exclusive_##op(gentype x) {                              \
        return __workgroup_##op(x, __exclusive_##op(x), get_sub_group_id());         \
    }
LIB_COLLECTIVES(add, (gentype)0, total + totals[i])
LIB_COLLECTIVES(min, __highest(x), min(total, totals[i]))
LIB_COLLECTIVES(max, __lowest(x), max(total, totals[i]))
int work_group_all(int holds) { return work_group_reduce_min((int)(holds != 0)); }
int work_group_any(int holds) { return work_group_reduce_max((int)(holds != 0)); }
gentype work_group_broadcast(gentype value, size_t x, size_t y = 0, size_t z = 0) {
    __local gentype exchange;
    if (__lane_index() == (z * __group_size(1) + y) * __group_size(0) + x) exchange = value;
    __barrier(1, 1);
    const gentype result = exchange;
    __barrier(1, 0);
    return result;
}
