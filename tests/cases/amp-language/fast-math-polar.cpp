#include <amp.h>
#include <amp_math.h>
#include <vector>
using namespace concurrency;
namespace fm = concurrency::fast_math;

void toPolar(const std::vector<float>& xs, const std::vector<float>& ys,
             std::vector<float>& radius, std::vector<float>& angle, std::vector<float>& ripple)
{
    const int n = (int)xs.size();
    array_view<const float> x(n, xs), y(n, ys);
    array_view<float> r(n, radius), a(n, angle), w(n, ripple);

    parallel_for_each(x.extent, [=](index<1> i) restrict(amp) {
        using fast_math::fabs;
        r[i] = fast_math::sqrt(x[i] * x[i] + y[i] * y[i]);
        a[i] = concurrency::fast_math::atan2(y[i], x[i]);
        w[i] = fm::exp(-0.5f * r[i]) * fm::cos(3.0f * a[i]) + fm::logf(1.0f + r[i]) * fabs(fm::sin(a[i]))
             + fm::fmin(fm::pow(r[i], 1.5f), 4.0f) - fm::floor(x[i]);
    });

    r.synchronize();
    a.synchronize();
    w.synchronize();
}
