#include <amp.h>
#include <utility>
#include <vector>
using namespace concurrency;

void prefixSums(std::vector<int>& data, std::vector<int>& spare, int* passes)
{
    const int n = static_cast<int>(data.size());
    array_view<int, 1> from(n, data), to(n, spare);

    int count = 0;
    for (int reach = 1; reach < n; reach *= 2, ++count) {
        parallel_for_each(from.extent, [=](index<1> i) restrict(amp) {
            to[i] = i[0] >= reach ? from[i] + from[i - reach] : from[i];
        });
        std::swap(from, to);
    }

    if (count % 2 == 1) from.copy_to(to);
    from.synchronize();
    to.synchronize();
    *passes = count;
}
