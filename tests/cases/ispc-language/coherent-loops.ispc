export void coherent(const uniform int a[], uniform int out[])
{
    int x = a[programIndex] + 1, y = 36, sum = 0;
    cwhile (x != y) {
        if (x > y) x -= y;
        else y -= x;
    }
    cfor (int k = 0; k < x; k++) {
        cif (k == 10) break;
        else sum += k;
    }
    cdo { sum += 100; } while (sum < 50 * programIndex);
    out[programIndex] = sum;
}
