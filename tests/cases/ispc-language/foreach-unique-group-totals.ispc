export void group_by(const uniform int keys[], const uniform int amounts[], uniform int n,
                     uniform int totals[], uniform int peers[], uniform int large[])
{
    foreach (i = 0 ... n) {
        int amount = amounts[i];
        foreach_unique (key in keys[i]) {
            totals[key] += reduce_add(amount);
            peers[i] = popcnt(lanemask());
        }
        if (amount > 60) {
            foreach_active (lane) {
                large[0] += extract(amount, lane) * (lane + 1);
            }
        }
    }
}
