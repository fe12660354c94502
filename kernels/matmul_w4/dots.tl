/* tlbench
op: matmul_w4
dtype: [f32, f16, bf16]
args: x, w, scales, zero_points, y, m, n, k, group, zero_offset
groups: min(m * cdiv(n, 8), max_groups)
local: WG
define:
  PACKING: 0
  WG: "k <= 1024 ? 32 : 128"
require:
  - m <= 8 && k % 32 == 0 && group % 32 == 0
  - symmetric <= 1 # the stored zero points serve then too
align: 16
*/
/* For decoding. Eight columns share 32 terms of a row and a word of zero points, and each comes in
 * one load. */
#include "../shared/four_totals.inc"
#include "../shared/narrow_codes.inc"
#include "packing.inc"

square codes_of(uint first, uint second, float zero_point) {
    return square_of(low_nibbles(first, zero_point), low_nibbles(first >> 16, zero_point),
                     low_nibbles(second, zero_point), low_nibbles(second >> 16, zero_point));
}
float term_of(piece codes, float zero_point, square early, square late) {
    return dot_of(codes_of(codes.x, codes.y, zero_point), early) +
           dot_of(codes_of(codes.z, codes.w, zero_point), late);
}

#ifdef TLBENCH_F32
#define SIXTEEN(at) square_of(load4(x, at), load4(x, at + 4), load4(x, at + 8), load4(x, at + 12))
#else
#define SIXTEEN(at) unpack_both(load_piece(x, at), load_piece(x, at + 8))
square unpack_both(piece p, piece q) {
    return square_of(unpack_low(p), unpack_high(p), unpack_low(q), unpack_high(q));
}
#endif

#define JOBS (m * cdiv(n, 8))
#define STEPS (k / 32)
#define START_JOB int row = job % m, col = job / m * 8;
#define START_STEP \
    int nth = 32 * step / group, first = row * k + 32 * step; \
    uint zeros = ZERO_WORD(col, nth); \
    square early = SIXTEEN(first), late = SIXTEEN(first + 16);
#define TERM(i) \
    (SCALE(min(col + i, n - 1), nth) * \
     term_of(load_words(w, min(col + i, n - 1) * (k / 8) + 4 * step), \
             zero_point_in(zeros, i, zero_offset), early, late))
#define EMIT(i, total) \
    if (col + i < n) \
        store(y, row * n + col + i, total);

kernel void multiply(in T x[], in int w[], in T scales[], in int zero_points[], out T y[], int m, int n,
                     int k, int group, int zero_offset) {
#include "../shared/eight_dots.inc"
}
