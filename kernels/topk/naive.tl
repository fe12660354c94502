/* tlbench
op: topk
dtype: [f32, f16, bf16]
args: x, values, indices, rows, cols, k
groups: min(cdiv(rows, 32), max_groups)
local: 32
require: k * cols <= 4000000
*/
/* One thread for each row, which reads it once for each rank. */
#include "../shared/grid.inc"
#include "../shared/order.inc"

kernel void topk(in T x[], out T values[], out int indices[], int rows, int cols, int k) {
    GRID_LOOP(row, rows) {
        uint last = 0xFFFFFFFFu;
        int last_col = -1;
        for (int rank = 0; rank < k; rank++) {
            uint best = 0u;
            int best_col = 0;
            for (int col = 0; col < cols; col++) {
                uint key = order_key(load(x, row * cols + col));
                if (key > best && (key < last || (key == last && col > last_col))) {
                    best = key;
                    best_col = col;
                }
            }
            store(values, row * k + rank, load(x, row * cols + best_col));
            store(indices, row * k + rank, best_col);
            last = best;
            last_col = best_col;
        }
    }
}
