#include <climits>
#include <cfloat>

template <typename T> struct Limits;
template <> struct Limits<int>   { static __device__ int lowest()   { return INT_MIN; } };
template <> struct Limits<float> { static __device__ float lowest() { return -FLT_MAX; } };

template <typename A, typename B> struct Same       { static const bool value = false; };
template <typename A>             struct Same<A, A> { static const bool value = true; };

template <int N> struct Log2    { enum { value = 1 + Log2<N / 2>::value }; };
template <>      struct Log2<1> { enum { value = 0 }; };

template <typename T, int N = 4>
struct Row {
    typedef T value_type;
    static constexpr int size = N;
    T item[N];

    __device__ T largest() const
    {
        T best = Limits<T>::lowest();
        for (int k = 0; k < size; ++k)
            if (item[k] > best) best = item[k];
        return best;
    }
};

template <typename T, int N>
__global__ void rowMaxima(const T *rows, T *maxima, int *facts)
{
    Row<T, N> row;
    for (int k = 0; k < N; ++k) row.item[k] = rows[threadIdx.x * N + k] - 70;
    typename Row<T, N>::value_type best = row.largest();
    maxima[threadIdx.x] = best;

    if (threadIdx.x == 0) {
        facts[0] = Same<T, int>::value;
        facts[1] = Same<T, float>::value;
        facts[2] = Log2<256>::value;
        facts[3] = Row<T>::size;
        facts[4] = sizeof(Row<double, N>);
    }
}
