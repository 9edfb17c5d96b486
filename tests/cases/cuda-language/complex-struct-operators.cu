struct Complex {
    float re, im;

    __host__ __device__ Complex() : re(0.0f), im(0.0f) {}
    __host__ __device__ Complex(float r, float i = 0.0f) : re(r), im(i) {}

    __device__ float norm() const { return re * re + im * im; }
    __device__ Complex operator-() const { return Complex(-re, -im); }
    __device__ Complex operator*(const Complex &o) const { return {re * o.re - im * o.im, re * o.im + im * o.re}; }
    __device__ bool operator==(const Complex &o) const { return re == o.re && im == o.im; }

    __device__ Complex &operator+=(const Complex &o)
    {
        re += o.re;
        this->im += o.im;
        return *this;
    }
};

__device__ inline Complex operator+(Complex a, const Complex &b) { return a += b; }

__global__ void evaluate(const Complex *coefficients, Complex *values, float *norms, int degree)
{
    const int i = threadIdx.x;
    const Complex z(i % 4 - 1.0f, i / 4 * 0.5f);

    Complex sum;
    for (int k = degree; k >= 0; --k)
        sum = sum * z + coefficients[k];

    values[i] = z == Complex() ? -sum : sum + 1.0f;
    values[i] += Complex{0.0f, 2.0f};
    norms[i] = values[i].norm();
}
