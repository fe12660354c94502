/* Four elements at a time, in rows of any length. */
#pragma once

real4 splat(real v) { return real4(v, v, v, v); }
real lane_of(real4 v, int i) { return i == 0 ? v.x : i == 1 ? v.y : i == 2 ? v.z : v.w; }
real sum_lanes(real4 v) { return (v.x + v.y) + (v.z + v.w); }
real max_lanes(real4 v) { return max(max(v.x, v.y), max(v.z, v.w)); }
real4 larger(real4 a, real4 b) {
    return real4(max(a.x, b.x), max(a.y, b.y), max(a.z, b.z), max(a.w, b.w));
}
real add_dot(real sum, real4 a, real4 b) {
    return sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}
#define MAP4(f, v) real4(f((v).x), f((v).y), f((v).z), f((v).w))

/* Up to four elements from `at` on, of which `count` exist; the other lanes hold `fill`. A header
 * defines ALIGNED as 1 where every `at` and `count` is a multiple of 4. */
#ifndef ALIGNED
#define ALIGNED 0
#endif
#define IS_VECTOR(at, count) ((count) >= 4 && ((at) & 3) == 0)
#define LOAD_LANE(b, at, count, fill, i) ((count) > i ? load(b, (at) + i) : real(fill))
#define LOAD_LANES(b, at, count, fill) \
    real4(LOAD_LANE(b, at, count, fill, 0), LOAD_LANE(b, at, count, fill, 1), \
          LOAD_LANE(b, at, count, fill, 2), LOAD_LANE(b, at, count, fill, 3))
#if ALIGNED
/* It always loads something: without a branch, neighbouring loads can be in flight together. */
real4 or_fill(bool exists, real4 v, real fill) { return exists ? v : splat(fill); }
#define LOAD_SOME(b, at, count, fill) or_fill((count) > 0, load4(b, (count) > 0 ? (at) : 0), fill)
#else
#define LOAD_SOME(b, at, count, fill) \
    (IS_VECTOR(at, count) ? load4(b, at) : LOAD_LANES(b, at, count, fill))
#endif

/* Four elements of a row-major matrix, and 0 outside it. */
#define LOAD_IN_MATRIX(b, first, row, col, rows, cols) \
    LOAD_SOME(b, (first) + (row) * (cols) + (col), (row) < (rows) ? (cols) - (col) : 0, 0.0f)

#define STORE_SOME(b, at, count, v) \
    { \
        real4 stored = v; \
        if (IS_VECTOR(at, count)) \
            store4(b, at, stored); \
        else if (ALIGNED == 0) \
            for (int stored_lane = 0; stored_lane < min(count, 4); stored_lane++) \
                store(b, (at) + stored_lane, lane_of(stored, stored_lane)); \
    }
