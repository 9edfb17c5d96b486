// The logistic function of each value.
export void run(const uniform float values[], uniform float out[], uniform int n) {
  foreach (i = 0 ... n) out[i] = 1 / (1 + exp(-values[i]));
}
