kernel void pick(global const int *keys,
                 global const int *first,
                 global const int *second, global int *out) {
  int v;
  size_t i = get_global_id(0);
  v = keys[i];
  int test = v > 5;
  int picked = select(first[i], second[i], test);
  out[i] = picked;
}
