// A moving average, clamped at the ends.
kernel void run(global const float *values, global float *out, int n) {
  int i = get_global_id(0);
  float sum = 0;
  for (int k = -8; k <= 8; k++) sum += values[clamp(i + k, 0, n - 1)];
  out[i] = sum / 17;
}
