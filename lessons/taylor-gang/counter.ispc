// x - x^3/3! + x^5/5! - x^7/7!
float series(float x) {
  float term = x, sum = x;
  for (uniform int k = 2; k < 8; k += 2) {
    term *= -x * x / (k * (k + 1));
    sum += term;
  }
  return sum;
}

export void sine(uniform int n, const uniform float angles[],
                 uniform float sines[], uniform int large[]) {
  uniform int seen = 0;
  foreach (i = 0 ... n) {
    float angle = angles[i];
    sines[i] = series(angle);
    if (angle > 1) seen++;
  }
  large[0] = seen;
}
