/* A row in the registers of a group of WG threads, sixteen elements each. Vectors start at multiples
 * of 4 in the buffer, so a row of any width is read and written in whole ones but for its ends. The
 * kernel has ints `row` and `cols`. */
#pragma once

#include "squares.inc"

/* Of the first lane of the thread's i-th vector; from -3 on. */
#define COLUMN(i) (4 * (local_id(0) + i * WG) - ((row * cols) & 3))
#define IS_INSIDE(i) (COLUMN(i) >= 0 && COLUMN(i) + 3 < cols)
#define HELD_LANE(b, first, col, fill) (uint(col) < uint(cols) ? load(b, (first) + col) : fill)
#define HELD_LANES(b, first, i, fill) \
    float4(HELD_LANE(b, first, COLUMN(i), fill), HELD_LANE(b, first, COLUMN(i) + 1, fill), \
           HELD_LANE(b, first, COLUMN(i) + 2, fill), HELD_LANE(b, first, COLUMN(i) + 3, fill))

#define LOAD_HELD(b, i, fill) \
    (IS_INSIDE(i) ? load4(b, row * cols + COLUMN(i)) : HELD_LANES(b, row * cols, i, fill))
/* The same columns of a tensor that has one row. */
#define LOAD_COLUMNS(b, i) \
    (IS_INSIDE(i) && (COLUMN(i) & 3) == 0 ? load4(b, COLUMN(i)) : HELD_LANES(b, 0, i, 0.0f))

#define STORE_VECTOR(b, i, v) \
    { \
        float4 stored = v; \
        if (IS_INSIDE(i)) \
            store4(b, row * cols + COLUMN(i), stored); \
        else \
            for (int col = max(COLUMN(i), 0); col < min(COLUMN(i) + 4, cols); col++) \
                store(b, row * cols + col, lane_of(stored, col - COLUMN(i))); \
    }
/* Stores F(0) to F(3). */
#define STORE_HELD(b, F) \
    STORE_VECTOR(b, 0, F(0)) STORE_VECTOR(b, 1, F(1)) \
    STORE_VECTOR(b, 2, F(2)) STORE_VECTOR(b, 3, F(3))
