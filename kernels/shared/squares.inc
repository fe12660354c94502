/* Four vectors as one value: 4 x 4 elements of a matrix, or any sixteen that a thread holds. Named
 * members stay in registers; on NVIDIA's OpenGL an array that a loop indexes may not. */
#pragma once

#include "vectors.inc"

struct square {
    real4 r0, r1, r2, r3;
};

square square_of(real4 r0, real4 r1, real4 r2, real4 r3) {
    square s;
    s.r0 = r0;
    s.r1 = r1;
    s.r2 = r2;
    s.r3 = r3;
    return s;
}
/* The square whose rows are F(0) to F(3). */
#define SQUARE(F) square_of(F(0), F(1), F(2), F(3))

square zero_square() { return square_of(splat(0.0f), splat(0.0f), splat(0.0f), splat(0.0f)); }
real4 row_of(square s, int i) { return i == 0 ? s.r0 : i == 1 ? s.r1 : i == 2 ? s.r2 : s.r3; }
real4 sum_rows(square s) { return (s.r0 + s.r1) + (s.r2 + s.r3); }

square transposed(square s) {
    return square_of(real4(s.r0.x, s.r1.x, s.r2.x, s.r3.x), real4(s.r0.y, s.r1.y, s.r2.y, s.r3.y),
                     real4(s.r0.z, s.r1.z, s.r2.z, s.r3.z), real4(s.r0.w, s.r1.w, s.r2.w, s.r3.w));
}

/* s plus the product of a column and a row. */
square add_outer(square s, real4 column, real4 row) {
    return square_of(s.r0 + column.x * row, s.r1 + column.y * row, s.r2 + column.z * row,
                     s.r3 + column.w * row);
}

/* sums plus the product of a square and a column. */
real4 add_dots(real4 sums, square s, real4 column) {
    return real4(add_dot(sums.x, s.r0, column), add_dot(sums.y, s.r1, column),
                 add_dot(sums.z, s.r2, column), add_dot(sums.w, s.r3, column));
}

/* A square of a row-major matrix that starts at `first`, a multiple of `cols`. `col` is a multiple
 * of 4. What lies outside the matrix is read as 0, and not written. */
#define IS_WHOLE_SQUARE(row, col, rows, cols) \
    ((row) + 3 < (rows) && (col) < (cols) && ((cols) & 3) == 0)
#define SQUARE_AT(b, at, cols) \
    square_of(load4(b, at), load4(b, (at) + (cols)), load4(b, (at) + 2 * (cols)), \
              load4(b, (at) + 3 * (cols)))
#define EDGE_ROW(b, at, i, rows, count, cols) \
    LOAD_LANES(b, (at) + i * (cols), (i < (rows) ? (count) : 0), 0.0f)
#define EDGE_SQUARE(b, at, rows, count, cols) \
    square_of(EDGE_ROW(b, at, 0, rows, count, cols), EDGE_ROW(b, at, 1, rows, count, cols), \
              EDGE_ROW(b, at, 2, rows, count, cols), EDGE_ROW(b, at, 3, rows, count, cols))
#define LOAD_SQUARE(b, first, row, col, rows, cols) \
    (IS_WHOLE_SQUARE(row, col, rows, cols) \
         ? SQUARE_AT(b, (first) + (row) * (cols) + (col), cols) \
         : EDGE_SQUARE(b, (first) + (row) * (cols) + (col), (rows) - (row), (cols) - (col), cols))

/* The same without a branch, so that nothing waits for the loads before it needs them. What lies
 * outside the matrix is read as some other element of it. */
#if ALIGNED
#define NEAR_ROW(b, start, col, cols) load4(b, (start) + min(col, (cols) - 4))
#else
#define NEAR_LANE(b, start, col, cols) load(b, (start) + min(col, (cols) - 1))
#define NEAR_ROW(b, start, col, cols) \
    real4(NEAR_LANE(b, start, col, cols), NEAR_LANE(b, start, (col) + 1, cols), \
          NEAR_LANE(b, start, (col) + 2, cols), NEAR_LANE(b, start, (col) + 3, cols))
#endif
#define NEAR_LINE(b, first, row, col, rows, cols) \
    NEAR_ROW(b, (first) + min(row, (rows) - 1) * (cols), col, cols)
#define NEAR_SQUARE(b, first, row, col, rows, cols) \
    square_of(NEAR_LINE(b, first, row, col, rows, cols), \
              NEAR_LINE(b, first, (row) + 1, col, rows, cols), \
              NEAR_LINE(b, first, (row) + 2, col, rows, cols), \
              NEAR_LINE(b, first, (row) + 3, col, rows, cols))

#define STORE_SQUARE(b, first, row, col, rows, cols, s) \
    { \
        square whole = s; \
        int corner = (first) + (row) * (cols) + (col); \
        if (IS_WHOLE_SQUARE(row, col, rows, cols)) { \
            store4(b, corner, whole.r0); \
            store4(b, corner + (cols), whole.r1); \
            store4(b, corner + 2 * (cols), whole.r2); \
            store4(b, corner + 3 * (cols), whole.r3); \
        } else { \
            for (int down = 0; down < min((rows) - (row), 4); down++) \
                STORE_SOME(b, corner + down * (cols), (cols) - (col), row_of(whole, down)) \
        } \
    }
