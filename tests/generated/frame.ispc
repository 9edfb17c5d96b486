#define FUNCTION static
#define I8 int8
#define U16 unsigned int16
#define I64 int64
#define U64 unsigned int64
#define POINTER(type) varying type *uniform
struct Four { unsigned int x, y, z, w; };
COMMON
#define ones(x) U(popcnt(S(x)))
#define zeros(x) U(count_leading_zeros(U(x)))
#define count(at, x) atomic_add_global(&total[at], (varying var)(x))

static void turn(POINTER(Four) v, var x) {
  Four turned = {v->y + x, v->z + x, v->w + x, v->x + x};
  *v = turned;
}

static void one(const uniform var data[], uniform var out[], uniform var total[], var i) {
  var lane = i % LANES, p[4] = {i, 1, 2, 3};
  Four v = {5, i, 6, 7};
  BODY
}

export void run(const uniform var data[], uniform var out[], uniform var total[]) {
  foreach (i = 0 ... 2 * LANES) one(data, out, total, i);
}
