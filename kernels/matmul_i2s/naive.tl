/* tlbench
op: matmul_i2s
dtype: i8
args: a, b, c, m, n, k
groups: min(cdiv(m * n, 256), max_groups)
local: 256
*/
/* One thread for each output. */
#include "../shared/grid.inc"

kernel void matmul_i2s(in i8 a[], in u8 b[], out float c[], int m, int n, int k) {
    GRID_LOOP(i, m * n) {
        int row = i / n, col = i % n, total = 0;
        for (int j = 0; j < k; j++) {
            int code = (load(b, col * cdiv(k, 4) + j / 4) >> (j % 4 * 2)) & 3;
            total += load(a, row * k + j) * (code - 1);
        }
        store(c, i, float(total));
    }
}
