// ISPC's standard library. A parameter without `uniform` takes the variability of its argument.
#define ISPC 1
#define ISPC_MAJOR_VERSION 1
#define ISPC_POINTER_SIZE 64
#define PI 3.1415926535
typedef unsigned int8 uint8;
typedef unsigned int16 uint16;
typedef unsigned int32 uint32;
typedef unsigned int64 uint64;

int __value_programIndex() { return __lane_index(); }
int __value_programCount() { return __width(); }
#define LIB_TASK(axis)                                         \
    int __value_taskIndex##axis() { return __group_id(axis); } \
    int __value_taskCount##axis() { return __group_count(axis); }
LIB_TASK(0) LIB_TASK(1) LIB_TASK(2)
int __value_taskIndex() { return (taskIndex2 * taskCount1 + taskIndex1) * taskCount0 + taskIndex0; }
int __value_taskCount() { return taskCount0 * taskCount1 * taskCount2; }
int __value_threadIndex() { return taskIndex; }
int __value_threadCount() { return taskCount; }

gentype abs(gentype x) { return __op_abs(x); }
genfloat round(genfloat x) { return rint(x); }
genfloat rcp(genfloat x) { return 1 / x; }
genfloat rsqrt_fast(genfloat x) { return rsqrt(x); }
void sincos(genfloat x, auto *sine, auto *cosine) {
    *sine = sin(x);
    *cosine = cos(x);
}
gentype select(bool holds, gentype a, gentype b) { return holds ? a : b; }
bool and(bool a, bool b) { return a & b; }
bool or(bool a, bool b) { return a | b; }
auto intbits(genfloat x) { return __unsigned(x); }
float floatbits(uint x) { return __bits(x, 0.0f); }
double doublebits(uint64 x) { return __bits(x, 0.0d); }
uint signbits(float x) { return intbits(x) & 0x80000000; }
int sign_extend(bool holds) { return -(int)holds; }
float half_to_float(uint16 bits) { return __bits(bits, (__f16)0); }
int16 float_to_half(float x) { return __unsigned((__f16)x); }
genint count_leading_zeros(genint x) { return __leading_zeros(x); }
genint count_trailing_zeros(genint x) { return __trailing_zeros(x); }
genint saturating_add(genint a, genint b) { return __add_saturated(a, b); }
genint saturating_sub(genint a, genint b) { return __subtract_saturated(a, b); }
genint avg_up(genint a, genint b) { return ((int)a + (int)b + 1) / 2; }
genint avg_down(genint a, genint b) { return ((int)a + (int)b) / 2; }

uint64 packmask(bool holds) { return __ballot(holds); }
uint64 lanemask() { return __ballot(true); }
bool any(bool holds) { return __reduce_or(holds); }
bool all(bool holds) { return __reduce_and(holds); }
bool none(bool holds) { return !any(holds); }
int popcnt(genint x) { return __count_ones(x); }
int popcnt(varying bool holds) { return __reduce_add((int)holds); }

auto reduce_add(gentype x) {
    const auto sum = __reduce_add(x);
    if (__is_float(x)) return sum;
    if (sizeof(x) == 1) {
        if (__is_signed(x)) return __reduce_add((int16)x);
        return __reduce_add((uint16)x);
    }
    if (sizeof(x) == 2) {
        if (__is_signed(x)) return (int)sum;
        return (uint)sum;
    }
    if (__is_signed(x)) return (int64)sum;
    return (uint64)sum;
}
gentype reduce_min(gentype x) { return __reduce_min(x); }
gentype reduce_max(gentype x) { return __reduce_max(x); }
bool reduce_equal(gentype x) { return all(x == __first(x)); }
bool reduce_equal(gentype x, auto *same) {
    const auto first = __first(x);
    const auto is_equal = all(x == first);
    if (is_equal) *same = first;
    return is_equal;
}
gentype exclusive_scan_add(gentype x) { return __exclusive_add(x); }
genint exclusive_scan_and(genint x) { return __exclusive_and(x); }
genint exclusive_scan_or(genint x) { return __exclusive_or(x); }

gentype extract(gentype x, uniform int lane) { return __shuffle(x, lane); }
varying gentype broadcast(gentype x, uniform int lane) { return __shuffle(x, lane); }
gentype insert(gentype x, uniform int lane, uniform gentype value) {
    return programIndex == lane ? value : x;
}
gentype rotate(gentype x, uniform int by) { return __shuffle(x, programIndex + by); }
gentype shift(gentype x, uniform int by) {
    const auto moved = rotate(x, by);
    return (uint)(programIndex + by) < programCount ? moved : (gentype)0;
}
varying gentype shuffle(gentype x, int lane) { return __shuffle(x, lane); }
varying gentype shuffle(gentype a, gentype b, int lane) {
    const auto first = __shuffle(a, lane);
    const auto second = __shuffle(b, lane);
    return lane & programCount ? second : first;
}
int packed_store_active(auto *to, auto value) {
    to[exclusive_scan_add(1)] = value;
    return __reduce_add(1);
}
int packed_store_active2(auto *to, auto value) { return packed_store_active(to, value); }
int packed_load_active(auto *from, auto *value) {
    *value = from[exclusive_scan_add(1)];
    return __reduce_add(1);
}
void aos_to_soa3(auto *from, auto *x, auto *y, auto *z) {
    const auto own = from + 3 * programIndex;
    *x = own[0]; *y = own[1]; *z = own[2];
}
void aos_to_soa4(auto *from, auto *x, auto *y, auto *z, auto *w) {
    const auto own = from + 4 * programIndex;
    *x = own[0]; *y = own[1]; *z = own[2]; *w = own[3];
}
void soa_to_aos3(auto x, auto y, auto z, auto *to) {
    const auto own = to + 3 * programIndex;
    own[0] = x; own[1] = y; own[2] = z;
}
void soa_to_aos4(auto x, auto y, auto z, auto w, auto *to) {
    const auto own = to + 4 * programIndex;
    own[0] = x; own[1] = y; own[2] = z; own[3] = w;
}

// With a uniform pointer and value, the gang makes one update between its lanes.
#define LIB_ATOMIC(name, op)                                                        \
    auto name(auto *p, auto value) {                                                \
        if (__is_varying(p) || __is_varying(value)) return __atomic_##op(p, value); \
        varying auto old = (varying decltype(*p))0;                                 \
        if (exclusive_scan_add(1) == 0) old = __atomic_##op(p, value);              \
        return __first(old);                                                        \
    }
#define LIB_ATOMICS(name, op)              \
    LIB_ATOMIC(atomic_##name##_global, op) \
    LIB_ATOMIC(atomic_##name##_local, op)
LIB_ATOMICS(add, add) LIB_ATOMICS(subtract, sub) LIB_ATOMICS(min, min) LIB_ATOMICS(max, max)
LIB_ATOMICS(and, and) LIB_ATOMICS(or, or) LIB_ATOMICS(xor, xor) LIB_ATOMICS(swap, exchange)
auto atomic_compare_exchange_global(auto *p, varying int expected, varying int value) {
    return __atomic_compare(p, value, expected);
}
void memory_barrier() {}
void prefetch_l1(auto *p) {}
void prefetch_l2(auto *p) {}
void prefetch_l3(auto *p) {}
void prefetch_nt(auto *p) {}
void assume(bool holds) {}
