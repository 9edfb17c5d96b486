export void partition(const uniform int x[], uniform int n, uniform int small[], uniform int large[],
                      uniform int restored[], uniform int counts[])
{
    uniform int smalls = 0, larges = 0, taken = 0;
    foreach (i = 0 ... n) {
        int v = x[i];
        if (v < 40) smalls += packed_store_active(&small[smalls], v);
        else larges += packed_store_active(large + larges, v);
    }
    foreach (i = 0 ... n) {
        int v = -1;
        if (x[i] >= 40) taken += packed_load_active(&large[taken], &v);
        restored[i] = v;
    }
    counts[0] = smalls;
    counts[1] = larges;
    counts[2] = taken;
}
