kernel void stretch(global const uint *flags,
                    global uint *masks) {
  size_t i = get_global_id(0);
  uint4 flag = vload4(i, flags);
  uint4 zeros = 0u, ones = ~0u;
  uint4 negated = -flag;
  uint4 chosen = flag ? ones : zeros;
  uint4 selected = select(zeros, ones, flag);
  vstore4(selected, i, masks);
}
