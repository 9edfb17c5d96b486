struct Complex { float re, im; };
struct Series { uniform int terms; Complex power[3]; };

static Complex operator+(Complex a, Complex b)
{
    Complex c = { a.re + b.re, a.im + b.im };
    return c;
}

static Complex operator*(Complex a, Complex b)
{
    Complex c = { a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re };
    return c;
}

static void fill(varying Series * uniform s, Complex z)
{
    s->power[0] = z;
    for (uniform int k = 1; k < s->terms; k++)
        s->power[k] = s->power[k - 1] * z;
}

export void cubic(const uniform Complex z[], uniform Complex out[])
{
    foreach (i = 0 ... 5) {
        Series s;
        s.terms = 3;
        fill(&s, z[i]);
        Complex sum = s.power[0] + s.power[2];
        if (sum.re < 0) sum = s.power[1];
        uniform Complex * varying slot = &out[i];
        slot->re = sum.re;
        slot->im = sum.im;
    }
}
