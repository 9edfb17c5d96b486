// Multiplies eight values in place.
export void scale(uniform float x[], float factor)
{
    foreach (i = 0 ... 8)
        x[i] *= factor;
}
