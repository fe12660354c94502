/* A product of rows of 4-bit codes and a vector. A thread keeps 32 values of the vector in registers
 * while it goes through its group's rows, of which four are always on their way. It leaves its sums in
 * shared memory, and the group adds them up at the end. A group has up to ROWS rows and WG threads. */
#pragma once

#include "narrow_codes.inc"

#define PITCH (WG + 8) /* which spreads the rows over the banks */
#define ADDERS (WG / ROWS)

square codes_of(uint first, uint second, float offset) {
    return square_of(low_nibbles(first, offset), low_nibbles(first >> 16, offset),
                     low_nibbles(second, offset), low_nibbles(second >> 16, offset));
}
/* Of the 32 codes in the words x, y, z and w, from the lowest nibble on, and the values that they meet. */
#define CODES_TIMES(words, offset, early, late) \
    (dot_of(codes_of(words.x, words.y, offset), early) + dot_of(codes_of(words.z, words.w, offset), late))

/* Adds TERM(ordered, row) to the thread's sum of each row under `count`, after ORDER(ordered, row) has
 * loaded a `row_part`. The kernel declares `shared float sums[ROWS * PITCH]`. */
#define ADD_ROW(ordered, row, count, is_first) \
    if ((row) < (count)) { \
        int at = (row) * PITCH + local_id(0); \
        sums[at] = TERM(ordered, row) + ((is_first) ? 0.0f : sums[at]); \
        ORDER(ordered, min((row) + 4, (count) - 1)) \
    }
#define ORDER_ROWS(count) \
    row_part part0, part1, part2, part3; \
    ORDER(part0, 0) ORDER(part1, min(1, (count) - 1)) ORDER(part2, min(2, (count) - 1)) ORDER(part3, min(3, (count) - 1))
#define ADD_ROWS(count, is_first) \
    for (int row = 0; row < (count); row += 4) { \
        ADD_ROW(part0, row, count, is_first) ADD_ROW(part1, row + 1, count, is_first) \
        ADD_ROW(part2, row + 2, count, is_first) ADD_ROW(part3, row + 3, count, is_first) \
    }

/* Stores the rows' totals from `first` on. Only so many of the group's threads have left sums. */
#define STORE_TOTALS(y, first, count, threads) \
    { \
        int row = local_id(0) / ADDERS; \
        float total = 0.0f; \
        barrier(); \
        unroll for (int i = 0; i < ROWS; i++) { \
            int other = i * ADDERS + local_id(0) % ADDERS; \
            total += row < (count) && other < (threads) ? sums[row * PITCH + other] : 0.0f; \
        } \
        total = team_sum(total, ADDERS); \
        if (local_id(0) % ADDERS == 0 && row < (count)) \
            store(y, (first) + row, total); \
        barrier(); \
    }
