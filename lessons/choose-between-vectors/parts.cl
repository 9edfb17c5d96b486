kernel void pick(global const int *keys,
                 global const int *first,
                 global const int *second, global int *out) {
  size_t i = get_global_id(0);
  int8 v = vload8(i, keys);
  int8 v1 = vload8(i, first), v2 = vload8(i, second);
  int4 lower = v.lo, upper = v.hi;
  int last = v.s7;
  // Indices 0 to 7 name components of v1, 8 to 15 of v2.
  uint8 from = (uint8)(0, 1, 2, 3, 4, 5, 6, 7);
  from += as_uint8(v > 5) & 8;
  int8 picked = shuffle2(v1, v2, from);
  vstore8(picked, i, out);
}
