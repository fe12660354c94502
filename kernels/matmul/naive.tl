/* tlbench
op: matmul
dtype: [f32, f16, bf16, f64]
args: a, b, c, m, n, k, trans_a, trans_b, batch
groups: min(cdiv(batch * m * n, 256), max_groups)
local: 256
empty: m, n, k
*/
/* One thread for each output. */
#include "../shared/grid.inc"

kernel void matmul(in T a[], in T b[], out T c[], int m, int n, int k, int trans_a, int trans_b,
                   int batch) {
    int a_step = trans_a != 0 ? m : 1, b_step = trans_b != 0 ? 1 : n;
    GRID_LOOP(i, batch * m * n) {
        int col = i % n, row = i / n % m, product = i / n / m;
        int a_first = product * m * k + (trans_a != 0 ? row : row * k);
        int b_first = product * k * n + (trans_b != 0 ? col * k : col);
        real total = 0.0f;
        for (int j = 0; j < k; j++)
            total += load(a, a_first + j * a_step) * load(b, b_first + j * b_step);
        store(c, i, total);
    }
}
