kernel void stretch(global const uint *flags,
                    global uint *masks) {
  size_t i = get_global_id(0);
  uint flag = flags[i];
  uint product = flag * 0xFFFFFFFF;
  uint negated = -flag;
  uint chosen = flag ? ~0u : 0u;
  uint selected = select(0u, ~0u, flag);
  // All ones only if all four are.
  masks[i] = product & negated & chosen & selected;
}
