/* tlbench
op: matmul_bias_relu_sum
dtype: [f32, f16, bf16]
scratch: {activations: "f32[m * n]", partial: "f32[m]"}
launch:
  - entry: activate
    args: a, b, bias, activations, m, n, k
    groups: min(cdiv(m * n, 256), max_groups)
    local: 256
  - entry: sum_rows
    args: activations, partial, m, n
    groups: min(cdiv(m, 32), max_groups)
    local: 32
  - entry: serial_total
    args: partial, y, m
    groups: 1
    local: 1
*/
/* Unfused: stores every activation, then sums each row, then the rows. */
#include "../shared/activations.inc"
#include "../shared/grid.inc"
#include "../shared/totals.inc"

kernel void activate(in T a[], in T b[], in T bias[], out float activations[], int m, int n,
                     int k) {
    GRID_LOOP(i, m * n) {
        int row = i / n, col = i % n;
        float total = 0.0f;
        for (int j = 0; j < k; j++)
            total += load(a, row * k + j) * load(b, j * n + col);
        store(activations, i, relu(total + load(bias, col)));
    }
}

kernel void sum_rows(in float activations[], out float partial[], int m, int n) {
    GRID_LOOP(row, m) {
        float total = 0.0f;
        for (int col = 0; col < n; col++)
            total += load(activations, row * n + col);
        store(partial, row, total);
    }
}
