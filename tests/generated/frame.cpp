#include <amp.h>
using namespace concurrency;
#define FUNCTION
#define RESTRICT restrict(amp)
COMMON
#define ones(x) direct3d::countbits(x)
#define zeros(x) select(U(31 - direct3d::firstbithigh(x)), 0u, S(x) < 0)
#define count(at, x) atomic_fetch_add(&total[at], x)
#define wait() t.barrier.wait()
#define min(x, y) select(y, x, (x) < (y))
#define max(x, y) select(x, y, (x) < (y))
struct Four { unsigned x, y, z, w; };
void turn(Four *v, unsigned x) restrict(amp) { *v = Four{v->y + x, v->z + x, v->w + x, v->x + x}; }

void run(array_view<const unsigned> data, array_view<unsigned> out, array_view<unsigned> total) {
  parallel_for_each(extent<1>(2 * LANES).tile<LANES>(), [=](tiled_index<LANES> t) restrict(amp) {
    tile_static unsigned tile[LANES];
    unsigned lane = t.local[0], i = t.global[0];
    unsigned p[4] = {i, 1, 2, 3};
    Four v = {5, i, 6, 7};
    BODY
  });
}
