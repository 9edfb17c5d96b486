// Edit this, or paste any kernel over it.
// A running total: each round reaches twice as far back.
void scan(const std::vector<int>& values, std::vector<int>& sums) {
  array_view<const int> in(16, values);
  array_view<int> out(16, sums);
  parallel_for_each(in.extent.tile<16>(), [=](tiled_index<16> t) restrict(amp) {
    tile_static int tile[16];
    int lane = t.local[0];
    tile[lane] = in[lane];
    for (int reach = 1; reach < 16; reach *= 2) {
      t.barrier.wait();
      int earlier = lane >= reach ? tile[lane - reach] : 0;
      t.barrier.wait();
      if (lane >= reach) tile[lane] += earlier;
    }
    out[lane] = tile[lane];
  });
}
