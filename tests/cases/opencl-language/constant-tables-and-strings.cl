__constant int WEIGHTS[3][3] = { {1, 2, 1}, {2, 4, 2}, {1, 2, 1} };
__constant char DIGITS[] = "01234567" "89abcdef";
__constant struct Rounding { int add, shift; } ROUND = { 8, 4 };

inline int weigh(__constant int *row, int k, int pixel) { return row[k] * pixel; }

__kernel void blur(__global const uchar *image, __global uchar *blurred, __global uchar *hex)
{
    const int x = get_global_id(0), y = get_global_id(1);
    const int w = get_global_size(0), h = get_global_size(1);
    int sum = 0;
    #pragma unroll
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            sum += weigh(WEIGHTS[dy + 1], dx + 1, image[clamp(y + dy, 0, h - 1) * w + clamp(x + dx, 0, w - 1)]);

    int at = y * w + x;
    blurred[at] = (sum + ROUND.add) >> ROUND.shift;
    hex[2 * at] = DIGITS[blurred[at] >> 4];
    hex[2 * at + 1] = DIGITS[blurred[at] % (sizeof DIGITS - 1)];
}
