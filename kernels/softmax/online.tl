/* tlbench
op: softmax
dtype: [f32, f16, bf16]
args: x, y, rows, cols
groups: min(rows, max_groups)
local: WG
define:
  WG: "cols <= 512 ? 32 : cols <= 16384 ? 256 : min(1024, max_local)"
align: 16
*/
/* A group for each row, which finds the maximum and the sum in one pass of vector loads. */
#include "../shared/vectors.inc"

kernel void softmax(in T x[], out T y[], int rows, int cols) {
    for (int row = group_id(0); row < rows; row += group_count(0)) {
        /* Not -INFINITY: a thread that sees only masked elements would get -inf - -inf. */
        float top = -FLT_MAX, total = 0.0f;
        for (int i = 4 * local_id(0); i < cols; i += 4 * WG) {
            float4 v = LOAD_SOME(x, row * cols + i, cols - i, -INFINITY);
            float higher = max_lanes(v);
            if (higher > top) {
                total *= exp(top - higher);
                top = higher;
            }
            total += sum_lanes(MAP4(exp, v - top));
        }
        float row_top = group_max(top);
        float scale = 1.0f / group_sum(total * exp(top - row_top));
        for (int i = 4 * local_id(0); i < cols; i += 4 * WG) {
            float4 v = LOAD_SOME(x, row * cols + i, cols - i, -INFINITY);
            STORE_SOME(y, row * cols + i, cols - i, MAP4(exp, v - row_top) * scale)
        }
    }
}
