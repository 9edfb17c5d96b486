export void butterfly(const uniform int x[], uniform int sums[], uniform int rotated[], uniform unsigned int64 mask[])
{
    int v = x[programIndex];
    int sum = v;
    for (uniform int step = programCount / 2; step >= 4; step /= 2)
        sum += shuffle(sum, programIndex ^ step);
    sums[programIndex] = sum;
    rotated[programIndex] = rotate(v, -5);
    if (v >= 50)
        mask[0] = lanemask();
}
