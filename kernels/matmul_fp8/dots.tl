/* tlbench
op: matmul_fp8
dtype: [f32, f16, bf16]
args: a, b, a_scales, b_scales, c, m, n, k, group_m, group_n, group_k
groups: min(m * cdiv(n, 8), max_groups)
local: WG
define:
  WG: "k <= 512 ? 32 : 128"
require: m <= 8 && k % 16 == 0 && group_k % 16 == 0
align: 16
*/
/* For decoding. Eight columns share 16 terms of a row, and each comes in one load. */
#include "../shared/four_totals.inc"
#include "../shared/narrow_codes.inc"
#include "scales.inc"

square values_of(piece p) {
    return square_of(e4m3_bytes(p.x), e4m3_bytes(p.y), e4m3_bytes(p.z), e4m3_bytes(p.w));
}

#define JOBS (m * cdiv(n, 8))
#define STEPS (k / 16)
#define START_JOB int row = job % m, col = job / m * 8;
#define START_STEP \
    int nth = 16 * step / group_k; \
    square terms = values_of(load_words(a, row * k + 16 * step)); \
    float a_scale = A_SCALE(row, nth) * (E4M3_FACTOR * E4M3_FACTOR);
#define TERM(i) \
    (dot_of(values_of(load_words(b, min(col + i, n - 1) * k + 16 * step)), terms) * a_scale * \
     B_SCALE(col + i, nth))
#define EMIT(i, total) \
    if (col + i < n) \
        store(c, row * n + col + i, total);

kernel void multiply(in f8e4m3 a[], in f8e4m3 b[], in float a_scales[], in float b_scales[], out T c[],
                     int m, int n, int k, int group_m, int group_n, int group_k) {
#include "../shared/eight_dots.inc"
}
