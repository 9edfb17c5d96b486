static uniform float cube(uniform float v)
{
    return v * v * v;
}

export void cubes(uniform float x[])
{
    foreach (i = 0 ... 8)
        x[i] = cube(x[i]);
}
