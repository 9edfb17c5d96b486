export void reductions(const uniform int x[], uniform int64 out[], uniform float real[])
{
    int v = x[programIndex];
    out[0] = reduce_add(v);
    out[1] = reduce_add(v) * 100000;    // an int64 product
    out[2] = reduce_add((int16)(300 - programIndex));
    out[3] = reduce_equal(v) ? 1 : 0;

    if (programIndex & 1) {
        out[4] = reduce_min(v);
        out[5] = reduce_max(v);
        out[6] = reduce_max((unsigned int)v);
        out[7] = lanemask();
        out[8] = (all(v < 10) ? 1 : 0) + (any(v > 10) ? 2 : 0) + (none(v == 0) ? 4 : 0);
        out[9] = packmask(v == 5);
        real[0] = reduce_add(v * 0.5f);
        real[1] = reduce_min(v * 0.25f);
    } else {
        uniform int common;
        if (reduce_equal(v, &common)) out[10] = common;
    }
}
