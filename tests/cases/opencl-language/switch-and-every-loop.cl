__kernel void interpret(__global const uchar *code, __global int *out)
{
    int i = get_global_id(0), acc = i, done = 0;

    for (int pc = 0; pc < 6; pc++) {
        switch (code[6 * i + pc]) {
        case 0:
            acc += 10;      /* falls through */
        case 1:
            acc *= 2;
            break;
        default:
            acc -= 3;
            break;
        case 2: case 3:
            if (acc & 1) continue;
            acc /= 2;
            break;
        case 2 + 2: {
            int k = 0;
            while (true) { if (++k * k > acc) break; }
            acc += k;
        }
        }
        done++;
    }

    int digits = 0, n = abs(acc);
    do { digits++; if (n == 0) continue; n /= 3; } while (n);

    int calls = 0;
    for (int lo = 0, hi = i; ; lo++, hi--) {
        if (lo >= hi || (calls++, hi == 4 && ++calls)) break;
    }
    out[3 * i] = acc;
    out[3 * i + 1] = done * 100 + digits;
    out[3 * i + 2] = calls;
}
