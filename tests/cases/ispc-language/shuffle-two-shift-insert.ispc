export void lanes(const uniform int a[], const uniform float b[], uniform int ints[], uniform float floats[])
{
    int x = a[programIndex];
    int y = -x;
    float f = b[programIndex];
    int zip = programIndex / 2 + (programIndex & 1) * programCount;

    ints[programIndex] = shuffle(x, y, zip);
    ints[4 + programIndex] = shift(x, 1);
    ints[8 + programIndex] = shift(x, -2);
    ints[12 + programIndex] = insert(x, 2, extract(y, 0));
    ints[16 + programIndex] = select(x > 11, x, y);
    ints[20 + programIndex] = rotate(x, 7);
    floats[programIndex] = shuffle(f, 10 * f, zip + 2);
    floats[4 + programIndex] = broadcast(f, 3) - f;
}
