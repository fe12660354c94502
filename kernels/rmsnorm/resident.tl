/* tlbench
op: rmsnorm
dtype: [f32, f16, bf16]
args: x, w, y, rows, cols, eps
groups: min(rows, max_groups)
local: WG
define:
  WG: 64 * cdiv(span, 1024)
let:
  span: "cols % 4 == 0 ? cols : cols + 3"
require: WG <= max_local
align: 16
*/
/* The row stays in registers, so it is read once. */
#include "../common/resident.inc"

#define READ(i) LOAD_HELD(x, i, 0.0f)
#define SQUARED(i) (row_of(held, i) * row_of(held, i))
#define SCALED(i) (row_of(held, i) * scale * LOAD_COLUMNS(w, i))

kernel void rmsnorm(in T x[], in T w[], out T y[], int rows, int cols, float eps) {
    for (int row = group_id(0); row < rows; row += group_count(0)) {
        square held = SQUARE(READ);
        float scale = rsqrt(group_sum(sum_lanes(sum_rows(SQUARE(SQUARED)))) / float(cols) + eps);
        STORE_HELD(y, SCALED)
    }
}
