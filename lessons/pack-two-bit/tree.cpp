#include <amp.h>
using namespace concurrency;

void pack(const std::vector<unsigned>& values,
          std::vector<unsigned>& words) {
  array_view<const unsigned> in(16, values);
  array_view<unsigned> out(1, words);
  parallel_for_each(in.extent.tile<16>(),
      [=](tiled_index<16> t) restrict(amp) {
    tile_static unsigned part[16];
    int lane = t.local[0];
    unsigned placed = in[lane] << (2 * lane);
    part[lane] = placed;
    t.barrier.wait();
    for (int stride = 8; stride > 0; stride /= 2) {
      if (lane < stride) part[lane] |= part[lane + stride];
      t.barrier.wait();
    }
    if (lane == 0) out[0] = part[0];
  });
  out.synchronize();
}
