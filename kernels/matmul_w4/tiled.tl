/* tlbench
op: matmul_w4
dtype: [f32, f16, bf16]
args: x, w, scales, zero_points, y, m, n, k, group, zero_offset
groups: min(cdiv(m, TILE) * cdiv(n, TILE), max_groups)
local: WG
define:
  PACKING: packing
  TILE: "min(m, n) < 48 ? 32 : cdiv(m, 128) * cdiv(n, 128) < 200 ? 64 : 128"
  WG: min(2 * TILE, 128)
require: symmetric <= 1 # the stored zero points serve then too
align: 16
*/
/* The register-tiled product, of weights that are scaled as they are fetched. */
#include "../shared/narrow_codes.inc"
#include "packing.inc"

#if PACKING == AWQ
#define STEPS_FROM_ZERO(col, term) \
    (float4(CODE(col, term), CODE(col, term + 1), CODE(col, term + 2), CODE(col, term + 3)) - \
     ZERO_POINT(col, term / group))
#else
#define STEPS_FROM_ZERO(col, term) \
    low_nibbles(WORD(col, term) >> (4 * (term & 4)), ZERO_POINT(col, term / group))
#endif
#define FOUR(col, term) (STEPS_FROM_ZERO(col, term) * SCALE(col, term / group))
#define WEIGHTS(col, depth) FOUR(min(col, n - 1), min(depth, k - 4))
#define TERMS(row, depth) load4(x, min(row, m - 1) * k + min(depth, k - 4))
#define LINES(F, line, depth) \
    square_of(F(line, depth), F(line + 1, depth), F(line + 2, depth), F(line + 3, depth))

#define A_ALONG_K true
#define B_ALONG_K true
#define FETCH_A(row, depth) LINES(TERMS, row, depth)
#define FETCH_B(col, depth) LINES(WEIGHTS, col, depth)
#define EMIT(row, col, values) STORE_SQUARE(y, 0, row, col, m, n, values)

kernel void multiply(in T x[], in int w[], in T scales[], in int zero_points[], out T y[], int m, int n,
                     int k, int group, int zero_offset) {
#include "../shared/gemm.inc"
}
