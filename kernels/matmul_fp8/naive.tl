/* tlbench
op: matmul_fp8
dtype: [f32, f16, bf16]
args: a, b, a_scales, b_scales, c, m, n, k, group_m, group_n, group_k
groups: min(cdiv(m * n, 256), max_groups)
local: 256
align: 4
*/
/* One thread for each output. */
#include "../shared/grid.inc"
#include "scales.inc"

kernel void multiply(in f8e4m3 a[], in f8e4m3 b[], in float a_scales[], in float b_scales[], out T c[],
                     int m, int n, int k, int group_m, int group_n, int group_k) {
    GRID_LOOP(i, m * n) {
        int row = i / n, col = i % n;
        float total = 0.0f;
        for (int nth = 0; nth < cdiv(k, group_k); nth++) {
            float sum = 0.0f;
            for (int j = nth * group_k; j < min((nth + 1) * group_k, k); j++)
                sum += load(a, row * k + j) * load(b, col * k + j);
            total += sum * A_SCALE(row, nth) * B_SCALE(col, nth);
        }
        store(c, i, total);
    }
}
