typedef enum { INSIDE, LEFT = 1, RIGHT = LEFT << 1, BELOW = 4, ABOVE = 8 } Side;
enum { HISTORY = 2 };

typedef struct Point { int x, y; } Point;
typedef struct { Point low, high; } Box;
struct Clipped { Point at; int log[HISTORY]; };

Side side_of(Point p, const Box *b)
{
    int s = INSIDE;
    if (p.x < b->low.x) s |= LEFT; else if (p.x > b->high.x) s |= RIGHT;
    if (p.y < b->low.y) s |= BELOW; else if (p.y > b->high.y) s |= ABOVE;
    return (Side)s;
}

Point clip(Point p, Box b)
{
    p.x = clamp(p.x, b.low.x, b.high.x);    /* changes the copy only */
    return (Point){ p.x, clamp(p.y, b.low.y, b.high.y) };
}

kernel void clip_points(Box box, global const Point *points, global struct Clipped *results)
{
    size_t i = get_global_id(0);
    Point p = points[i];
    struct Clipped r = { .at = clip(p, box) };      /* the rest is zero */
    r.log[0] += side_of(p, &box);
    r.log[1] += clip(p, box).y - p.y;
    results[i] = r;
}
