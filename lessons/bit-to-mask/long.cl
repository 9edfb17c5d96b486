kernel void stretch(global const uint *flags,
                    global uint *masks) {
  size_t i = get_global_id(0);
  long flag = flags[i];
  long product = flag * 0xFFFFFFFF;
  // Keep the upper half, to see whether the ones reach it.
  masks[i] = product >> 32;
}
