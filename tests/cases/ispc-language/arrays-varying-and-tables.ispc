static const uniform int SCORE[2][4] = { { 1, 2, 3, 4 }, { 10, 20, 30, 40 } };

static int most_common(const int counts[], uniform int n)
{
    int best = 0;
    for (uniform int k = 1; k < n; k++)
        if (counts[k] > counts[best]) best = k;
    return best;
}

export void modes(const uniform int digits[], uniform int out[])
{
    int counts[4] = { 0, 0, 0, 0 };
    for (uniform int k = 0; k < 6; k++)
        ++counts[digits[6 * programIndex + k]];
    int mode = most_common(counts, 4);

    uniform int board[programCount];
    board[programIndex] = SCORE[programIndex & 1][mode];
    out[programIndex] = mode;
    out[8 + programIndex] = board[programCount - 1 - programIndex];
    out[16 + programIndex] = sizeof(counts) + sizeof(uniform int16) * programIndex;
}
