export void clear_until_negative(uniform int x[], uniform int n)
{
    foreach (i = 0 ... n) {
        if (x[i] < 0)
            break;
        x[i] = 0;
    }
}
