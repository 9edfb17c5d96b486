export void integers(const uniform int x[], uniform int64 wide[], uniform int narrow[])
{
    foreach (i = 0 ... 5) {
        int v = x[i];
        uint64 h = ((uint64)v + 1) * 0x9E3779B97F4A7C15ull;
        h ^= h >> 29;

        wide[5 * i] = h;
        wide[5 * i + 1] = h % 10000000019ull;
        wide[5 * i + 2] = (int64)h / -1000;
        wide[5 * i + 3] = (int64)v * v;
        wide[5 * i + 4] = (1ll << (10 * i)) + 2k + 1M;

        narrow[7 * i] = v / 4;
        narrow[7 * i + 1] = v % 4;
        narrow[7 * i + 2] = v >> 2;
        narrow[7 * i + 3] = (unsigned int)v >> (i + 1);
        narrow[7 * i + 4] = v / (i + 2);
        narrow[7 * i + 5] = popcnt(v) + 0b100000000;
        narrow[7 * i + 6] = count_leading_zeros(v | 1) * 100 + count_trailing_zeros(v | 0x100);
    }
}
