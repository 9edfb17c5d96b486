export void narrow(const uniform uint8 a[], const uniform int8 b[], uniform int out[])
{
    foreach (i = 0 ... 5) {
        uint8 u = a[i];
        int8 s = b[i];
        int16 h = s;
        int at = 12 * i;

        out[at++] = u + u;
        out[at++] = u + 200;
        out[at++] = u * u;
        out[at++] = u + s;
        out[at++] = u + h;
        out[at++] = ~u;
        out[at++] = s < u ? 1 : 0;
        out[at++] = s >> 2;
        out[at++] = (uint16)h;
        out[at++] = saturating_add(u, u);
        out[at++] = saturating_sub(s, (varying int8)100);
        out[at++] = avg_up(u, (varying uint8)255);
    }
}
