// CUDA's device library, and cooperative groups' blocks and tiles.
#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDA_ARCH__ 900
#define CUDART_INF_F INFINITY
#define CUDART_NAN_F NAN
#define CUDART_PI_F ((float)M_PI)
#define CUDART_PI M_PI

struct dim3 {
    uint x, y, z;
    dim3(uint x = 1, uint y = 1, uint z = 1) : x(x), y(y), z(z) {}
    dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    operator uint3() const { return make_uint3(x, y, z); }
};
#define LIB_AXES(name, value) \
    uint3 __value_##name() { return make_uint3(value(0), value(1), value(2)); }
LIB_AXES(threadIdx, __lane_id)
LIB_AXES(blockIdx, __group_id)
LIB_AXES(blockDim, __group_size)
LIB_AXES(gridDim, __group_count)
int __value_warpSize() { return __width(); }

void __syncthreads() { __barrier(1, 1); }
void __syncwarp(uint mask = ~0u) { __subgroup_barrier(mask); }
void __threadfence() { __fence(false); }
void __threadfence_system() { __fence(false); }
void __threadfence_block() { __fence(true); }
int __syncthreads_count(int holds) {
    __shared__ int votes;
    if (__lane_index() == 0) __atomic_exchange(&votes, 0);
    __barrier(1, 1);
    if (holds) __atomic_add(&votes, 1);
    __barrier(1, 0);
    const int count = votes;
    __barrier(1, 0);
    return count;
}
int __syncthreads_and(int holds) { return __syncthreads_count(!holds) == 0; }
int __syncthreads_or(int holds) { return __syncthreads_count(holds) != 0; }

void __take_part(uint mask) {
    __require(mask >> __subgroup_lane() & 1, "takes part without being in the mask");
}
#define LIB_SHUFFLE(name, source, is_inside)                                              \
    template <class T> T name##_sync(uint mask, T value, int by, int width = __width()) { \
        __take_part(mask);                                                                \
        const int lane = __subgroup_lane();                                               \
        const int first = lane & ~(width - 1);                                            \
        const int from = source;                                                          \
        return __shuffle(value, is_inside ? from : lane);                                 \
    }
LIB_SHUFFLE(__shfl, first + (by & (width - 1)), true)
LIB_SHUFFLE(__shfl_up, lane - by, from >= first)
LIB_SHUFFLE(__shfl_down, lane + by, from < first + min(width, __width()))
LIB_SHUFFLE(__shfl_xor, lane ^ by, from < first + min(width, __width()))
uint __activemask() { return __ballot(true); }
uint __ballot_sync(uint mask, int holds) {
    __take_part(mask);
    return __ballot(holds != 0) & mask;
}
int __any_sync(uint mask, int holds) { return __ballot_sync(mask, holds) != 0; }
int __all_sync(uint mask, int holds) { return __ballot_sync(mask, !holds) == 0; }
template <class T> uint __match_any_sync(uint mask, T value) {
    uint same = 0;
    const uint present = __ballot_sync(mask, 1);
    for (int lane = 0; lane < __width(); lane++) {
        const T other = __shuffle(value, present >> lane & 1 ? lane : __subgroup_lane());
        same |= (uint)(other == value) << lane;
    }
    return same & present;
}
#define LIB_REDUCE(op)                                              \
    template <class T> T __reduce_##op##_sync(uint mask, T value) { \
        __take_part(mask);                                          \
        return __reduce_##op(value);                                \
    }
LIB_REDUCE(add) LIB_REDUCE(min) LIB_REDUCE(max) LIB_REDUCE(and) LIB_REDUCE(or) LIB_REDUCE(xor)

#define LIB_ATOMIC(name, op)                                                   \
    auto name(auto *p, auto value) { return __atomic_##op(p, value); }         \
    auto name##_block(auto *p, auto value) { return __atomic_##op(p, value); } \
    auto name##_system(auto *p, auto value) { return __atomic_##op(p, value); }
LIB_ATOMIC(atomicAdd, add)
LIB_ATOMIC(atomicSub, sub)
LIB_ATOMIC(atomicMin, min)
LIB_ATOMIC(atomicMax, max)
LIB_ATOMIC(atomicAnd, and)
LIB_ATOMIC(atomicOr, or)
LIB_ATOMIC(atomicXor, xor)
LIB_ATOMIC(atomicExch, exchange)
auto atomicCAS(auto *p, auto expected, auto value) { return __atomic_compare(p, value, expected); }
#define LIB_WRAPPING(name, next)                              \
    uint name(uint *p, uint limit) {                          \
        uint old = __atomic_load(p, 0);                       \
        for (;;) {                                            \
            const uint seen = __atomic_compare(p, next, old); \
            if (seen == old) break;                           \
            old = seen;                                       \
        }                                                     \
        return old;                                           \
    }
LIB_WRAPPING(atomicInc, old >= limit ? 0 : old + 1)
LIB_WRAPPING(atomicDec, old == 0 || old > limit ? limit : old - 1)
template <class T> T __ldg(const T *p) { return *p; }

int __popc(uint x) { return __count_ones(x); }
int __popcll(ulong x) { return __count_ones(x); }
int __clz(uint x) { return __leading_zeros(x); }
int __clzll(ulong x) { return __leading_zeros(x); }
int __ffs(uint x) { return x ? __trailing_zeros(x) + 1 : 0; }
int __ffsll(ulong x) { return x ? __trailing_zeros(x) + 1 : 0; }
uint __brev(uint x) { return __op_reversebits(x); }
ulong __brevll(ulong x) { return __op_reversebits(x); }
int __mulhi(int a, int b) { return __high_product(a, b); }
uint __umulhi(uint a, uint b) { return __high_product(a, b); }
long __mul64hi(long a, long b) { return __high_product(a, b); }
ulong __umul64hi(ulong a, ulong b) { return __high_product(a, b); }
int __mul24(int a, int b) { return (a << 8 >> 8) * (b << 8 >> 8); }
uint __umul24(uint a, uint b) { return (a & 0xffffff) * (b & 0xffffff); }
uint __sad(int a, int b, uint c) { return (a > b ? a - b : b - a) + c; }
uint __usad(uint a, uint b, uint c) { return (a > b ? a - b : b - a) + c; }
int __hadd(int a, int b) { return __half_sum(a, b); }
uint __uhadd(uint a, uint b) { return __half_sum(a, b); }
int __rhadd(int a, int b) { return __half_sum_up(a, b); }
uint __urhadd(uint a, uint b) { return __half_sum_up(a, b); }
int __dp4a(int a, int b, int c) {
    return c + (char)a * (char)b + (char)(a >> 8) * (char)(b >> 8)
         + (char)(a >> 16) * (char)(b >> 16) + (a >> 24) * (b >> 24);
}
uint __dp4a(uint a, uint b, uint c) {
    return c + (a & 255) * (b & 255) + (a >> 8 & 255) * (b >> 8 & 255)
         + (a >> 16 & 255) * (b >> 16 & 255) + (a >> 24) * (b >> 24);
}
uint umin(uint a, uint b) { return min(a, b); }
uint umax(uint a, uint b) { return max(a, b); }
uint __funnelshift_l(uint low, uint high, uint by) {
    return ((ulong)high << 32 | low) << (by & 31) >> 32;
}
uint __funnelshift_r(uint low, uint high, uint by) {
    return ((ulong)high << 32 | low) >> (by & 31);
}
uint __byte_perm(uint low, uint high, uint selector) {
    uint result = 0;
#pragma unroll
    for (int i = 0; i < 4; i++)
        result |= ((selector >> 4 * i & 4 ? high : low) >> 8 * (selector >> 4 * i & 3) & 0xff)
               << 8 * i;
    return result;
}

int __float_as_int(float x) { return __bits(x, 0); }
uint __float_as_uint(float x) { return __bits(x, 0u); }
float __int_as_float(int x) { return __bits(x, 0.0f); }
float __uint_as_float(uint x) { return __bits(x, 0.0f); }
long __double_as_longlong(double x) { return __bits(x, 0l); }
double __longlong_as_double(long x) { return __bits(x, 0.0); }
#define LIB_MODES(define, name, from, to) \
    define(name##_rz, from, to, 0)        \
    define(name##_rn, from, to, 1)        \
    define(name##_ru, from, to, 2)        \
    define(name##_rd, from, to, 3)
#define LIB_TO_INTEGER(name, from, to, mode) to name(from x) { return __rounded(x, mode); }
#define LIB_TO_FLOAT(name, from, to, mode) \
    to name(from x) { return __to_float(x, to(), to(), mode, false); }
LIB_MODES(LIB_TO_INTEGER, __float2int, float, int)
LIB_MODES(LIB_TO_INTEGER, __float2uint, float, uint)
LIB_MODES(LIB_TO_INTEGER, __float2ll, float, long)
LIB_MODES(LIB_TO_INTEGER, __double2int, double, int)
LIB_MODES(LIB_TO_INTEGER, __double2ll, double, long)
LIB_MODES(LIB_TO_FLOAT, __double2float, double, float)
LIB_MODES(LIB_TO_FLOAT, __int2float, int, float) LIB_MODES(LIB_TO_FLOAT, __uint2float, uint, float)
double __int2double_rn(int x) { return x; }
#define LIB_NEAREST(prefix, T)                   \
    T prefix##add_rn(T a, T b) { return a + b; } \
    T prefix##sub_rn(T a, T b) { return a - b; } \
    T prefix##mul_rn(T a, T b) { return a * b; } \
    T prefix##div_rn(T a, T b) { return a / b; } \
    T prefix##rcp_rn(T x) { return 1 / x; }      \
    T prefix##sqrt_rn(T x) { return sqrt(x); }
LIB_NEAREST(__f, float) LIB_NEAREST(__d, double)
float __fmaf_rn(float a, float b, float c) { return fma(a, b, c); }
float __frsqrt_rn(float x) { return rsqrt(x); }
genfloat fdivide(genfloat a, genfloat b) { return a / b; }
genfloat saturate(genfloat x) { return clamp(x, 0, 1); }
genfloat rcbrt(genfloat x) { return 1 / cbrt(x); }
genfloat rhypot(genfloat a, genfloat b) { return 1 / hypot(a, b); }
genfloat norm3d(genfloat a, genfloat b, genfloat c) { return hypot(hypot(a, b), c); }
genfloat normcdf(genfloat x) { return erfc(-x * (genfloat)M_SQRT1_2) / 2; }

struct thread_block {
    static void sync() { __syncthreads(); }
    static uint thread_rank() { return __lane_index(); }
    static uint size() { return __lanes(); }
    static uint num_threads() { return __lanes(); }
    static dim3 group_index() { return blockIdx; }
    static dim3 thread_index() { return threadIdx; }
    static dim3 group_dim() { return blockDim; }
    static dim3 dim_threads() { return blockDim; }
};
thread_block this_thread_block() { return thread_block(); }
template <uint Size, class Parent = void> struct thread_block_tile {
    static void sync() { __subgroup_barrier(__lane_index() / Size); }
    static uint thread_rank() { return __lane_index() & (Size - 1); }
    static uint size() { return Size; }
    static uint num_threads() { return Size; }
    static uint meta_group_rank() { return __lane_index() / Size; }
    static uint meta_group_size() { return __lanes() / Size; }
    template <class T> static T shfl(T value, int lane) {
        return __shfl_sync(~0u, value, lane, Size);
    }
    template <class T> static T shfl_up(T value, int by) {
        return __shfl_up_sync(~0u, value, by, Size);
    }
    template <class T> static T shfl_down(T value, int by) {
        return __shfl_down_sync(~0u, value, by, Size);
    }
    template <class T> static T shfl_xor(T value, int mask) {
        return __shfl_xor_sync(~0u, value, mask, Size);
    }
    static uint ballot(int holds) {
        return (uint)(__ballot(holds != 0) >> (__subgroup_lane() & ~(Size - 1)))
             & ~0u >> (32 - Size);
    }
    static int any(int holds) { return ballot(holds) != 0; }
    static int all(int holds) { return ballot(!holds) == 0; }
};
template <uint Size, class Group> thread_block_tile<Size> tiled_partition(Group parent) {
    __require(Size <= __width(), "asks for a tile that is wider than the warp");
    return thread_block_tile<Size>();
}
template <class Group> void sync(Group group) { group.sync(); }
template <class T> struct plus { T operator()(T a, T b) const { return a + b; } };
template <class T> struct less { T operator()(T a, T b) const { return min(a, b); } };
template <class T> struct greater { T operator()(T a, T b) const { return max(a, b); } };
template <uint Size, class T, class Combine>
T reduce(thread_block_tile<Size> tile, T value, Combine combine) {
    T total = value;
#pragma unroll
    for (uint mask = Size / 2; mask > 0; mask /= 2)
        total = combine(total, tile.shfl_xor(total, mask));
    return total;
}
template <uint Size, class T, class Combine = plus<T>>
T inclusive_scan(thread_block_tile<Size> tile, T value, Combine combine = Combine()) {
    T total = value;
#pragma unroll
    for (uint reach = 1; reach < Size; reach *= 2) {
        const T earlier = tile.shfl_up(total, reach);
        total = tile.thread_rank() >= reach ? combine(earlier, total) : total;
    }
    return total;
}
