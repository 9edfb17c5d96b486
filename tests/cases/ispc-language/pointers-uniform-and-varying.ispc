export void smooth(uniform int ping[], uniform int pong[], uniform int passes, uniform int out[])
{
    uniform int * uniform src = ping;
    uniform int * uniform dst = pong;
    for (uniform int p = 0; p < passes; p++) {
        foreach (i = 0 ... 12)
            dst[i] = src[max(i - 1, 0)] + src[min(i + 1, 11)];
        uniform int * uniform t = src;
        src = dst;
        dst = t;
    }

    uniform int * varying start = (programIndex & 1) ? ping : pong;
    uniform int * varying walk = start + programIndex;
    while (walk < start + 11 && *walk % 3 != 0)
        walk++;
    out[programIndex] = (int)(walk - start);

    int total = 0;
    varying int * uniform mine = &total;
    *mine += *walk;
    out[8 + programIndex] = total;

    uniform uint8 * uniform bytes = (uniform uint8 * uniform)src;
    out[16 + programIndex] = bytes[programIndex];
}
