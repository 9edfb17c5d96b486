// The sum of each value's decimal digits.
kernel void run(global const uint *values, global uint *out) {
  uint sum = 0;
  for (uint rest = values[get_global_id(0)]; rest; rest /= 10) sum += rest % 10;
  out[get_global_id(0)] = sum;
}
