/* tlbench
op: matmul
dtype: [f32, f16, bf16, f64]
args: a, b, c, m, n, k, trans_a, trans_b, batch, alpha, beta
groups: min(cdiv(batch * m * n, 256), max_groups)
local: 256
require: "!is_f64 || (alpha == 1 && beta == 0)"  # the factors are floats
empty: m, n, k
*/
/* One thread for each output. */
#include "../shared/grid.inc"

kernel void matmul(in T a[], in T b[], inout T c[], int m, int n, int k, int trans_a, int trans_b,
                   int batch, float alpha, float beta) {
    int a_step = trans_a != 0 ? m : 1, b_step = trans_b != 0 ? 1 : n;
    GRID_LOOP(i, batch * m * n) {
        int col = i % n, row = i / n % m, product = i / n / m;
        int a_first = product * m * k + (trans_a != 0 ? row : row * k);
        int b_first = product * k * n + (trans_b != 0 ? col * k : col);
        real total = 0.0f;
        for (int j = 0; j < k; j++)
            total += load(a, a_first + j * a_step) * load(b, b_first + j * b_step);
        total *= alpha;
        if (beta != 0.0f)
            total += beta * load(c, i);
        store(c, i, total);
    }
}
