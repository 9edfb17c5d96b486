// C++ AMP. A view is a pointer into the host's own buffer, so there is nothing to synchronise.
#define LIB_EACH_AXIS _Pragma("unroll") for (int axis = 0; axis < N; axis++)
#define LIB_ARITHMETIC(Self, op)                        \
    Self operator op(int by) const {                    \
        Self result = *this;                            \
        LIB_EACH_AXIS result.at[axis] = at[axis] op by; \
        return result;                                  \
    }                                                   \
    void operator op##=(int by) { *this = *this op by; }
#define LIB_BY_AXIS(Self, op)                                           \
    template <class Other> Self operator op(const Other &other) const { \
        Self result = *this;                                            \
        LIB_EACH_AXIS result.at[axis] = at[axis] op other[axis];        \
        return result;                                                  \
    }                                                                   \
    template <class Other> void operator op##=(const Other &other) { *this = *this op other; }
#define LIB_COORDINATES(Self)                                              \
    int at[N];                                                             \
    static const int rank = N;                                             \
    Self() {                                                               \
        LIB_EACH_AXIS at[axis] = 0;                                        \
    }                                                                      \
    Self(int i, int j = 0, int k = 0) {                                    \
        LIB_EACH_AXIS at[axis] = axis == 0 ? i : axis == 1 ? j : k;        \
    }                                                                      \
    int &operator[](int axis) { return at[axis]; }                         \
    bool operator==(const Self &other) const {                             \
        bool same = true;                                                  \
        LIB_EACH_AXIS same &= at[axis] == other.at[axis];                  \
        return same;                                                       \
    }                                                                      \
    bool operator!=(const Self &other) const { return !(*this == other); } \
    LIB_ARITHMETIC(Self, +)                                                \
    LIB_ARITHMETIC(Self, -)                                                \
    LIB_ARITHMETIC(Self, *)                                                \
    LIB_ARITHMETIC(Self, /)                                                \
    LIB_ARITHMETIC(Self, %)                                                \
    LIB_BY_AXIS(Self, +)                                                   \
    LIB_BY_AXIS(Self, -)

template <int N> struct index { LIB_COORDINATES(index) };
template <int D0, int D1, int D2> struct tiled_extent;
template <class T, int N> struct array;
template <class T, int N> struct array_view;
template <int N> struct extent {
    LIB_COORDINATES(extent)
    uint size() const {
        int product = 1;
        LIB_EACH_AXIS product *= at[axis];
        return product;
    }
    bool contains(index<N> i) const {
        bool inside = true;
        LIB_EACH_AXIS inside &= (uint)i[axis] < (uint)at[axis];
        return inside;
    }
    template <int D0, int D1 = 0, int D2 = 0> tiled_extent<D0, D1, D2> tile() const {
        return {*this};
    }
};
template <int D0, int D1 = 0, int D2 = 0> struct tiled_extent {
    static const int N = D2 ? 3 : D1 ? 2 : 1;
    static const int tile_dim0 = D0;
    static const int tile_dim1 = D1;
    static const int tile_dim2 = D2;
    extent<N> whole;
    static extent<N> get_tile_extent() { return extent<N>(D0, D1, D2); }
    int operator[](int axis) const { return whole.at[axis]; }
    uint size() const { return whole.size(); }
    tiled_extent rounded(int up) const {
        extent<N> result, tile = get_tile_extent();
        LIB_EACH_AXIS
            result[axis] = (whole.at[axis] + up * (tile[axis] - 1)) / tile[axis] * tile[axis];
        return {result};
    }
    tiled_extent pad() const { return rounded(1); }
    tiled_extent truncate() const { return rounded(0); }
};
struct tile_barrier {
    void wait() const { __barrier(1, 1); }
    void wait_with_all_memory_fence() const { __barrier(1, 1); }
    void wait_with_global_memory_fence() const { __barrier(0, 1); }
    void wait_with_tile_static_memory_fence() const { __barrier(1, 0); }
};
void all_memory_fence(tile_barrier tile) { __fence(true); }
void global_memory_fence(tile_barrier tile) { __fence(true); }
void tile_static_memory_fence(tile_barrier tile) { __fence(true); }
template <int D0, int D1 = 0, int D2 = 0> struct tiled_index {
    static const int N = D2 ? 3 : D1 ? 2 : 1;
    static const int tile_dim0 = D0;
    static const int tile_dim1 = D1;
    static const int tile_dim2 = D2;
    index<N> global, local, tile, tile_origin;
    tile_barrier barrier;
    operator index<N>() const { return global; }
};

template <class Kernel, int N> void parallel_for_each(extent<N> domain, Kernel kernel) {
    // A small domain is one workgroup of its own size, which draws best.
    const int count = domain.size();
    const int lanes = __is_constant(count) && count > 0 && count <= 256 ? count : __width();
    __launch(lanes, 1, 1, (count + lanes - 1) / lanes, 1, 1, [=] {
        const int flat = __group_id(0) * lanes + __lane_index();
        if (flat < count) {
            index<N> i;
            int left = flat;
            LIB_EACH_AXIS {
                i[N - 1 - axis] = axis == N - 1 ? left : left % domain.at[N - 1 - axis];
                if (axis < N - 1) left /= domain.at[N - 1 - axis];
            }
            kernel(i);
        }
    });
}
template <class Kernel, int D0, int D1, int D2>
void parallel_for_each(tiled_extent<D0, D1, D2> domain, Kernel kernel) {
    const int N = domain.N;
    extent<3> lanes(1, 1, 1), groups(1, 1, 1);
    LIB_EACH_AXIS {
        lanes[N - 1 - axis] = domain.get_tile_extent()[axis];
        groups[N - 1 - axis] = domain[axis] / lanes[N - 1 - axis];
        __require(domain[axis] % lanes[N - 1 - axis] == 0,
                  "launches an extent that is no multiple of its tile; "
                  "use `pad()` or `truncate()`");
    }
    __launch(lanes[0], lanes[1], lanes[2], groups[0], groups[1], groups[2], [=] {
        tiled_index<D0, D1, D2> i;
        LIB_EACH_AXIS {
            i.local[axis] = __lane_id(N - 1 - axis);
            i.tile[axis] = __group_id(N - 1 - axis);
            i.tile_origin[axis] = i.tile[axis] * __group_size(N - 1 - axis);
            i.global[axis] = i.tile_origin[axis] + i.local[axis];
        }
        kernel(i);
    });
}

template <class T> struct vector {
    T *values;
    int count;
    vector(int count) : values(__allocate(T(), count)), count(count) {}
    vector(int count, T fill) : values(__allocate(T(), count)), count(count) {
        for (int i = 0; i < count; i++) values[i] = fill;
    }
    size_t size() const { return count; }
    bool empty() const { return count == 0; }
    T &operator[](int i) { return values[i]; }
    T &at(int i) { return values[i]; }
    T &front() { return values[0]; }
    T &back() { return values[count - 1]; }
    T *data() const { return values; }
    T *begin() const { return values; }
    T *end() const { return values + count; }
};
template <class T> T *__first_of(T *p) { return p; }
template <class Container> auto __first_of(const Container &container) { return container.values; }
template <class From, class To> void __copy(From *from, int count, To *to) {
    for (int i = 0; i < count; i++) to[i] = from[i];
}

template <bool holds> struct __only_if {};
template <> struct __only_if<true> { typedef int type; };

#define LIB_GRID                                                                            \
    T *values;                                                                              \
    ::extent<N> extent;                                                                     \
    static const int rank = N;                                                              \
    T &operator[](index<N> i) const {                                                       \
        int flat = 0;                                                                       \
        LIB_EACH_AXIS flat = axis == 0 ? i[0] : flat * extent.at[axis] + i[axis];           \
        return values[flat];                                                                \
    }                                                                                       \
    T &operator[](typename __only_if<N == 1>::type i) const { return values[i]; }           \
    array_view<T, N - 1> operator[](typename __only_if<N != 1>::type i) const {             \
        return array_view<T, N - 1>(::extent<N - 1>(extent.at[1], extent.at[N - 1]),        \
                                    values + i * (extent.size() / extent.at[0]));           \
    }                                                                                       \
    T &operator()(index<N> i) const { return (*this)[i]; }                                  \
    T &operator()(int i, int j = 0, int k = 0) const { return (*this)[index<N>(i, j, k)]; } \
    ::extent<N> get_extent() const { return extent; }                                       \
    T *data() const { return values; }                                                      \
    template <class To> void copy_to(const To &to) const {                                  \
        __copy(values, extent.size(), to.values);                                           \
    }                                                                                       \
    array_view<T, 1> section(int first, int count) const {                                  \
        return array_view<T, 1>(count, values + first);                                     \
    }

template <class T, int N = 1> struct array_view {
    LIB_GRID
    template <class Source>
    array_view(::extent<N> shape, const Source &source)
        : values(__first_of(source)), extent(shape) {}
    template <class Source>
    array_view(int i, const Source &source) : values(__first_of(source)), extent(i) {}
    template <class Source>
    array_view(int i, int j, const Source &source) : values(__first_of(source)), extent(i, j) {}
    template <class Source>
    array_view(int i, int j, int k, const Source &source)
        : values(__first_of(source)), extent(i, j, k) {}
    template <class U>
    array_view(const array_view<U, N> &other) : values(other.values), extent(other.extent) {}
    template <class U>
    array_view(const array<U, N> &other) : values(other.values), extent(other.extent) {}
    template <class U>
    array_view(const vector<U> &other) : values(other.values), extent(other.count) {}
    array_view(::extent<N> shape) : values(__allocate(T(), shape.size())), extent(shape) {}
    array_view(int i) : values(__allocate(T(), i)), extent(i) {}
    array_view(int i, int j) : values(__allocate(T(), i * j)), extent(i, j) {}
    void synchronize() const {}
    void refresh() const {}
    void discard_data() const {}
};
template <class T, int N = 1> struct array {
    LIB_GRID
    array(::extent<N> shape) : values(__allocate(T(), shape.size())), extent(shape) {}
    array(int i, int j = 1, int k = 1) : values(__allocate(T(), i * j * k)), extent(i, j, k) {}
    array(::extent<N> shape, auto *first, auto *last = (T *)0)
        : values(__allocate(T(), shape.size())), extent(shape) {
        __copy(first, shape.size(), values);
    }
    array(int i, auto *first, auto *last = (T *)0) : values(__allocate(T(), i)), extent(i) {
        __copy(first, i, values);
    }
    array(int i, int j, auto *first, auto *last = (T *)0)
        : values(__allocate(T(), i * j)), extent(i, j) {
        __copy(first, i * j, values);
    }
};
template <class From, class To> void copy(const From &from, const To &to) {
    __copy(from.values, from.extent.size(), __first_of(to));
}
template <class From, class To> void copy(From *first, From *last, const To &to) {
    __copy(first, last - first, __first_of(to));
}

#define LIB_ATOMIC(name, op) auto name(auto *p, auto value) { return __atomic_##op(p, value); }
LIB_ATOMIC(atomic_fetch_add, add)
LIB_ATOMIC(atomic_fetch_sub, sub)
LIB_ATOMIC(atomic_fetch_min, min)
LIB_ATOMIC(atomic_fetch_max, max)
LIB_ATOMIC(atomic_fetch_and, and)
LIB_ATOMIC(atomic_fetch_or, or)
LIB_ATOMIC(atomic_fetch_xor, xor)
LIB_ATOMIC(atomic_exchange, exchange)
auto atomic_fetch_inc(auto *p) { return __atomic_add(p, 1); }
auto atomic_fetch_dec(auto *p) { return __atomic_sub(p, 1); }
template <class T> bool atomic_compare_exchange(T *p, T *expected, T value) {
    const T wanted = *expected;
    const T found = __atomic_compare(p, value, wanted);
    *expected = found;
    return found == wanted;
}

// From the namespace direct3d.
uint countbits(uint x) { return __count_ones(x); }
uint reversebits(uint x) { return __op_reversebits(x); }
int firstbithigh(int x) { return 31 - (int)__leading_zeros((uint)(x < 0 ? ~x : x)); }
int firstbitlow(int x) { return x ? (int)__trailing_zeros((uint)x) : -1; }
