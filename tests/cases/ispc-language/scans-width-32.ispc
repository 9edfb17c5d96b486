export void scans(const uniform int x[], uniform int n, uniform int sums[], uniform int seen[], uniform int odd_rank[])
{
    uniform int carry = 0;
    foreach (i = 0 ... n) {
        sums[i] = carry + exclusive_scan_add(x[i]);
        carry += reduce_add(x[i]);
    }

    int v = x[programIndex], one = 1;
    int bit = one << v;
    seen[programIndex] = exclusive_scan_or(bit) - exclusive_scan_and(~bit);
    if ((v & one) != 0)
        odd_rank[programIndex] = exclusive_scan_add(one);
}
