/* tlbench
op: layernorm
dtype: [f32, f16, bf16]
args: x, w, bias, y, rows, cols, eps
groups: min(rows, max_groups)
local: WG
define:
  WG: "cols <= 512 ? 32 : cols <= 16384 ? 256 : min(1024, max_local)"
align: 16
*/
/* A group for each row, with coalesced vector loads. The variance has its own pass, from the
 * cache, because mean(x^2) - mean(x)^2 cancels. */
#include "../shared/vectors.inc"

kernel void layernorm(in T x[], in T w[], in T bias[], out T y[], int rows, int cols, float eps) {
    for (int row = group_id(0); row < rows; row += group_count(0)) {
        float total = 0.0f, squares = 0.0f;
        for (int i = 4 * local_id(0); i < cols; i += 4 * WG)
            total += sum_lanes(LOAD_SOME(x, row * cols + i, cols - i, 0.0f));
        float mean = group_sum(total) / float(cols);
        for (int i = 4 * local_id(0); i < cols; i += 4 * WG) {
            float4 v = LOAD_SOME(x, row * cols + i, cols - i, mean) - mean;
            squares += sum_lanes(v * v);
        }
        float scale = rsqrt(group_sum(squares) / float(cols) + eps);
        for (int i = 4 * local_id(0); i < cols; i += 4 * WG) {
            float4 v = (LOAD_SOME(x, row * cols + i, cols - i, mean) - mean) * scale;
            v = v * LOAD_SOME(w, i, cols - i, 0.0f) + LOAD_SOME(bias, i, cols - i, 0.0f);
            STORE_SOME(y, row * cols + i, cols - i, v)
        }
    }
}
