export void layout(uniform int rows[], uniform int tiles[], uniform int cubes[])
{
    uniform int pass = 0;
    foreach (y = 0 ... 3, x = 2 ... 12) {
        rows[y * 10 + x - 2] = 100 * pass + programIndex;
        pass++;
    }
    pass = 0;
    foreach_tiled (y = 1 ... 6, x = 0 ... 6) {
        tiles[(y - 1) * 6 + x] = 100 * pass + programIndex;
        pass++;
    }
    foreach_tiled (z = 0 ... 3, y = 0 ... 3, x = 0 ... 5)
        cubes[(z * 3 + y) * 5 + x] = programIndex;
    foreach (i = 5 ... 5)
        rows[i] = -1;
}
