#ifndef POINTER
#define POINTER(type) type *
#endif
#ifndef RESTRICT
#define RESTRICT
#endif
#define var unsigned int
#define U(x) ((unsigned int)(x))
#define S(x) ((int)(x))
#define F(x) ((float)(x))
#define signed_shift(x, by) U(S(x) >> S(by))
#define select(no, yes, when) ((when) ? (yes) : (no))

FUNCTION void bump(POINTER(var) to, var x) RESTRICT { *to = *to * 3u + x; }
FUNCTION var search(var x, var y) RESTRICT {
  for (var k = 0u; k < 4u; k++) { if (((x >> k) & 3u) == (y & 3u)) { return k; } }
  return x;
}
