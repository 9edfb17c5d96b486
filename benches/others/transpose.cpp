// Transposes a matrix of 32 columns, a tile at a time.
#include <amp.h>
using namespace concurrency;

void run(const std::vector<float> &values, std::vector<float> &out, int n) {
  array_view<const float, 2> from(n / 32, 32, values);
  array_view<float, 2> to(32, n / 32, out);
  parallel_for_each(from.extent.tile<16, 16>(), [=](tiled_index<16, 16> t) restrict(amp) {
    tile_static float tile[16][17];
    tile[t.local[1]][t.local[0]] = from[t.global];
    t.barrier.wait();
    to(t.tile_origin[1] + t.local[0], t.tile_origin[0] + t.local[1]) = tile[t.local[0]][t.local[1]];
  });
}
