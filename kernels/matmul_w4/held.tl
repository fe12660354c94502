/* tlbench
op: matmul_w4
dtype: [f32, f16, bf16]
args: x, w, scales, zero_points, y, m, n, k, group, zero_offset, rows
groups: min(m * cdiv(n, rows), max_groups)
local: WG
define:
  PACKING: 0
  WG: "k <= 2048 ? 64 : 128"
  SHARERS: "group % 128 == 0 ? 4 : 1"
tune: {ROWS: [16, 32, 8]}
let:
  FILL: 512 # threads of a compute unit
  at_once: compute_units * FILL / WG
  rows: cdiv(m * n, at_once * cdiv(m * n, at_once * ROWS))
require:
  - m <= 8 && k % 32 == 0 && group % 32 == 0
  - symmetric <= 1 # the stored zero points serve then too
align: 16
*/
/* For decoding. A thread's 32 codes of a row come in one load, and share a scale and a zero point
 * with those of SHARERS neighbouring threads. The group fetches all of those before it starts. */
#include "../shared/held_vector.inc"
#include "packing.inc"

#ifdef TLBENCH_F32
#define SIXTEEN(at) square_of(load4(x, at), load4(x, at + 4), load4(x, at + 8), load4(x, at + 12))
#else
#define SIXTEEN(at) unpack_both(load_piece(x, at), load_piece(x, at + 8), float(HIDDEN_ONE))
/* Without a factor of 1 that it cannot see, NVIDIA's compiler unpacks them again for each row. */
square unpack_both(piece p, piece q, float one) {
    return square_of(unpack_low(p) * one, unpack_high(p) * one, unpack_low(q) * one, unpack_high(q) * one);
}
#endif

#define row_part piece
#define ORDER(part, row) part = load_words(w, (first + (row)) * (k / 8) + 4 * step);
#define PLACE_OF(row) ((row) * (WG / SHARERS) + local_id(0) / SHARERS)
#define TERM(part, row) (factors[PLACE_OF(row)] * CODES_TIMES(part, offsets[PLACE_OF(row)], early, late))

kernel void multiply(in T x[], in int w[], in T scales[], in int zero_points[], out T y[], int m, int n,
                     int k, int group, int zero_offset, int rows) {
    shared float sums[ROWS * PITCH];
    shared float factors[ROWS * WG / SHARERS];
    shared float offsets[ROWS * WG / SHARERS];
    for (int job = group_id(0); job < m * cdiv(n, rows); job += group_count(0)) {
        int token = job % m, first = job / m * rows, count = min(rows, n - first);
        for (int start = 0; start < k / 32; start += WG) {
            int step = min(start + local_id(0), k / 32 - 1), nth = 32 * step / group, term = token * k + 32 * step;
            square early = SIXTEEN(term), late = SIXTEEN(term + 16);
            ORDER_ROWS(count)
            barrier();
            unroll for (int i = 0; i < ROWS / SHARERS; i++) {
                int row = i * SHARERS + local_id(0) % SHARERS, col = first + min(row, count - 1);
                factors[PLACE_OF(row)] = SCALE(col, nth);
                offsets[PLACE_OF(row)] = ZERO_POINT(col, nth);
            }
            barrier();
            ADD_ROWS(start + local_id(0) < k / 32 ? count : 0, start == 0)
        }
        STORE_TOTALS(y, token * n + first, count, k / 32)
    }
}
