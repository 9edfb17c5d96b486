#include <cmath>

__device__ double normalCdf(double d) { return 0.5 * erfc(-d / sqrt(2.0)); }

__global__ void price(const double *spot, double *call, double *wave, double strike, double years)
{
    const double rate = 0.03, volatility = 0.2;
    const int i = threadIdx.x;

    const double spread = volatility * std::sqrt(years);
    const double d1 = (log(spot[i] / strike) + (rate + 0.5 * pow(volatility, 2)) * years) / spread;
    call[i] = spot[i] * normalCdf(d1) - strike * std::exp(-rate * years) * normalCdf(d1 - spread);

    wave[i] = pow(0.9, i + 0.5) * sin(M_PI * i / 7) + cos(spot[i]);
}
