static uniform int kind(uniform int v) { return 1; }
static int kind(int v) { return 2; }
static int kind(float v) { return 3; }
static int scaled(int v, uniform int by = 10) { return v * by; }

static void swap(int &x, int &y)
{
    int t = x;
    x = y;
    y = t;
}

export void order_pairs(uniform int a[], uniform int b[], uniform int tags[], uniform int &swaps)
{
    int mine = 0;
    int &counter = mine;
    foreach (i = 0 ... 6) {
        int x = a[i], y = b[i];
        if (x > y) {
            swap(x, y);
            counter++;
        }
        a[i] = x;
        b[i] = y;
        tags[i] = scaled(kind(programCount), 100) + scaled(kind(x)) + kind(x * 0.5);
    }
    swaps = reduce_add(mine);
}
