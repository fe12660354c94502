/* tlbench
op: matmul_fp8
dtype: [f32, f16, bf16]
args: a, b, a_scales, b_scales, c, m, n, k, group_m, group_n, group_k
groups: min(cdiv(m, TILE) * cdiv(n, TILE), max_groups)
local: WG
define:
  TILE: "min(m, n) < 48 ? 32 : cdiv(m, 128) * cdiv(n, 128) < 200 ? 64 : 128"
  WG: min(2 * TILE, 128)
require: k % 4 == 0 && group_k % 4 == 0
align: 16
*/
/* The register-tiled product, of operands that are scaled as they are fetched. */
#include "../shared/narrow_codes.inc"
#include "scales.inc"

#define FOUR(codes, SCALE, line, lines, term) \
    (e4m3_bytes(load_u32(codes, min(line, lines - 1) * k + term)) * \
     (E4M3_FACTOR * SCALE(line, term / group_k)))
#define SCALED_SQUARE(codes, SCALE, line, lines, term) \
    square_of(FOUR(codes, SCALE, line, lines, term), FOUR(codes, SCALE, line + 1, lines, term), \
              FOUR(codes, SCALE, line + 2, lines, term), FOUR(codes, SCALE, line + 3, lines, term))
#define A_ALONG_K true
#define B_ALONG_K true
#define FETCH_A(row, depth) SCALED_SQUARE(a, A_SCALE, row, m, min(depth, k - 4))
#define FETCH_B(col, depth) SCALED_SQUARE(b, B_SCALE, col, n, min(depth, k - 4))
#define EMIT(row, col, values) STORE_SQUARE(c, 0, row, col, m, n, values)

kernel void multiply(in f8e4m3 a[], in f8e4m3 b[], in float a_scales[], in float b_scales[], out T c[],
                     int m, int n, int k, int group_m, int group_n, int group_k) {
#include "../shared/gemm.inc"
}
