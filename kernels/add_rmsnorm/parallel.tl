/* tlbench
op: add_rmsnorm
dtype: [f32, f16, bf16]
args: x, w, residual, y, total, rows, cols, eps, weight_offset
groups: min(rows, max_groups)
local: WG
define:
  WG: "cols <= 512 ? 32 : cols <= 16384 ? 256 : min(1024, max_local)"
align: 16
*/
/* A group for each row, with coalesced vector loads. */
#include "../shared/vectors.inc"

#define SUM_AT(at, count) (LOAD_SOME(x, at, count, 0.0f) + LOAD_SOME(residual, at, count, 0.0f))

kernel void add_rmsnorm(in T x[], in T w[], in T residual[], out T y[], out T total[], int rows,
                        int cols, float eps, float weight_offset) {
    for (int row = group_id(0); row < rows; row += group_count(0)) {
        float squares = 0.0f;
        for (int i = 4 * local_id(0); i < cols; i += 4 * WG) {
            float4 sum = SUM_AT(row * cols + i, cols - i);
            squares += sum_lanes(sum * sum);
        }
        float scale = rsqrt(group_sum(squares) / float(cols) + eps);
        for (int i = 4 * local_id(0); i < cols; i += 4 * WG) {
            float4 sum = SUM_AT(row * cols + i, cols - i);
            float4 weights = LOAD_SOME(w, i, cols - i, 0.0f) + weight_offset;
            STORE_SOME(total, row * cols + i, cols - i, sum)
            STORE_SOME(y, row * cols + i, cols - i, sum * scale * weights)
        }
    }
}
