/* tlbench
op: rmsnorm
dtype: [f32, f16, bf16]
args: x, w, y, rows, cols, eps
groups: min(rows, max_groups)
local: WG
define:
  WG: "cols <= 512 ? 32 : cols <= 16384 ? 256 : min(1024, max_local)"
align: 16
*/
/* A group for each row, with coalesced vector loads. */
#include "../shared/vectors.inc"

kernel void rmsnorm(in T x[], in T w[], out T y[], int rows, int cols, float eps) {
    for (int row = group_id(0); row < rows; row += group_count(0)) {
        float squares = 0.0f;
        for (int i = 4 * local_id(0); i < cols; i += 4 * WG) {
            float4 v = LOAD_SOME(x, row * cols + i, cols - i, 0.0f);
            squares += sum_lanes(v * v);
        }
        float scale = rsqrt(group_sum(squares) / float(cols) + eps);
        for (int i = 4 * local_id(0); i < cols; i += 4 * WG) {
            float4 v = LOAD_SOME(x, row * cols + i, cols - i, 0.0f) * scale;
            STORE_SOME(y, row * cols + i, cols - i, v * LOAD_SOME(w, i, cols - i, 0.0f))
        }
    }
}
