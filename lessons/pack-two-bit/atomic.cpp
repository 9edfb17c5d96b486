#include <amp.h>
using namespace concurrency;

void pack(const std::vector<unsigned>& values,
          std::vector<unsigned>& words) {
  array_view<const unsigned> in(16, values);
  array_view<unsigned> out(1, words);
  parallel_for_each(in.extent, [=](index<1> i) restrict(amp) {
    int lane = i[0];
    unsigned placed = in[lane] << (2 * lane);
    atomic_fetch_or(&out[0], placed);
  });
  out.synchronize();
}
