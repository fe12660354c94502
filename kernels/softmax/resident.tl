/* tlbench
op: softmax
dtype: [f32, f16, bf16]
args: x, y, rows, cols
groups: min(rows, max_groups)
local: WG
define:
  WG: 64 * cdiv(span, 1024)
let:
  span: "cols % 4 == 0 ? cols : cols + 3"
require: WG <= max_local
align: 16
*/
/* The row stays in registers, so it is read once and each exponential is taken once. */
#include "../common/resident.inc"

#define READ(i) LOAD_HELD(x, i, -INFINITY)
#define WEIGHT(i) MAP4(exp, row_of(held, i) - top)
#define SHARE(i) (row_of(held, i) * scale)

kernel void softmax(in T x[], out T y[], int rows, int cols) {
    for (int row = group_id(0); row < rows; row += group_count(0)) {
        square held = SQUARE(READ);
        float top = group_max(max_lanes(larger(larger(held.r0, held.r1), larger(held.r2, held.r3))));
        held = SQUARE(WEIGHT);
        float scale = 1.0f / group_sum(sum_lanes(sum_rows(held)));
        STORE_HELD(y, SHARE)
    }
}
