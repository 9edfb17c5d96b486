#define LEN 6
void sort(int *begin, int *end);

void skip_below(const int **cursor, const int *end, int limit)
{
    while (*cursor != end && **cursor < limit)
        ++*cursor;
}

__kernel void sort_rows(__global int *rows, __global int *out)
{
    int i = get_global_id(0);
    int a[LEN];
    __global int *row = rows + i * LEN;
    for (int *p = a; p < a + LEN; ) *p++ = *row++;
    sort(a, &a[LEN]);
    for (int k = 1; k <= LEN; k++) row[-k] = a[LEN - k];

    const int *cursor = a, *found = 0;
    skip_below(&cursor, a + LEN, 36);
    if (cursor != a + LEN) found = cursor;
    ptrdiff_t below = cursor - a;

    int table[][3] = { {1, 2, 3}, {4}, {7, 8} };
    int (*line)[3] = table + i % 3;
    int left = 0, right = 0;
    int *chosen = a[0] & 1 ? &left : &right;
    *chosen = 9;

    out[4 * i] = below;
    out[4 * i + 1] = found ? *found : -1;
    out[4 * i + 2] = (*line)[0] * 10 + line[0][1];
    out[4 * i + 3] = left - right;
}

void sort(int *begin, int *end)
{
    for (int *p = begin + 1; p < end; p++) {
        int v = *p, *q = p;
        for (; q > begin && q[-1] > v; q--) *q = *(q - 1);
        *q = v;
    }
}
