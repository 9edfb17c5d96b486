#include <amp.h>
#include <vector>
using namespace concurrency;

void differences(std::vector<int>& samples, std::vector<int>& result)
{
    const int n = static_cast<int>(samples.size());
    array<int, 1> work(n, samples.begin(), samples.end());
    array<int, 1> squares(n);

    parallel_for_each(work.extent, [&work](index<1> i) restrict(amp) {
        work[i] *= work[i];
    });
    copy(work, squares);

    parallel_for_each(work.extent, [=, &work, &squares](index<1> i) restrict(amp) {
        work[i] = squares[(i[0] + 1) % n] - squares[i];
    });
    copy(work, result.begin());
}
