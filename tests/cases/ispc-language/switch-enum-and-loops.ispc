enum Op { ADD, DOUBLE, NEGATE = 3, SKIP };
typedef unsigned int Count;

static int smallest_factor(int v)
{
    for (int d = 2; d * d <= v; d++)
        if (v % d == 0) return d;
    return v;
}

export void run(const uniform int ops[], uniform int n, uniform int out[])
{
    foreach (i = 0 ... n) {
        int acc = i + 20;
        switch ((Op)ops[i]) {
        case ADD:
            acc += 5;       // falls through
        case DOUBLE:
            acc *= 2;
            break;
        case NEGATE:
            if (i > 5) break;
            acc = -acc;
            break;
        default:
            acc++;
        }
        out[3 * i] = acc;
        if (ops[i] == SKIP) continue;

        Count odd = 0;
        int rest = abs(acc);
        do {
            rest >>= 1;
            if ((rest & 1) == 0) continue;
            odd++;
        } while (rest > 0);
        out[3 * i + 1] = odd;
        out[3 * i + 2] = smallest_factor(abs(acc) + 1);
    }
}
