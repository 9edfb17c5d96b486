#include <amp.h>
using namespace concurrency;

void pack(const std::vector<unsigned>& values,
          std::vector<unsigned>& words) {
  array_view<const unsigned> in(16, values);
  array_view<unsigned> out(1, words);
  parallel_for_each(out.extent, [=](index<1> i) restrict(amp) {
    unsigned word = in[0];
    for (int k = 1; k < 16; k++) {
      unsigned placed = in[k] << (2 * k);
      word |= placed;
    }
    out[i] = word;
  });
  out.synchronize();
}
