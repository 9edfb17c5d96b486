kernel void pick(global const int *keys,
                 global const int *first,
                 global const int *second, global int *out) {
  size_t i = get_global_id(0);
  int8 v = vload8(i, keys);
  int8 v1 = vload8(i, first), v2 = vload8(i, second);
  int8 test = v > 5;
  int some = any(test), every = all(test);
  int8 picked = select(v1, v2, test);
  vstore8(picked, i, out);
}
