/* tlbench
op: topk
dtype: [f32, f16, bf16]
args: x, values, indices, rows, cols, k
groups: min(rows, max_groups)
local: WG
define:
  ALIGNED: cols * dtype_size % 16 == 0
  WG: "cols <= 2048 ? 32 : 256"
require: cols <= 16777216  # floats count the elements
align: 16
*/
/* A group for each row. It finds the k-th value, gathers the winners, and sorts only those. */
#include "../shared/radix_select.inc"

kernel void topk(in T x[], out T values[], inout int indices[], int rows, int cols, int k) {
    shared float bins[BIN_COUNT];
    shared int larger_counts[WG];
    shared int equal_counts[WG];
    int thread = local_id(0);
    for (int row = group_id(0); row < rows; row += group_count(0)) {
        int first = row * cols, list = row * k;
        float equals_wanted = float(k);
        uint least;
        RADIX_SELECT(x, first, cols, 1.0f, equals_wanted, least)

        int larger_count = 0, equal_count = 0;
        for (int col = thread; col < cols; col += WG) {
            uint key = short_key(load(x, first + col));
            larger_count += key > least ? 1 : 0;
            equal_count += key == least ? 1 : 0;
        }
        larger_counts[thread] = larger_count;
        equal_counts[thread] = equal_count;
        barrier();
        int next_larger = 0, next_equal = k - int(equals_wanted);
        for (int other = 0; other < thread; other++) {
            next_larger += larger_counts[other];
            next_equal += equal_counts[other];
        }
        for (int col = thread; col < cols; col += WG) {
            uint key = short_key(load(x, first + col));
            if (key > least || (key == least && next_equal < k))
                store(indices, list + (key > least ? next_larger : next_equal), col);
            next_larger += key > least ? 1 : 0;
            next_equal += key == least ? 1 : 0;
        }
        barrier();

        /* A bitonic sort whose comparisons all point one way, so that it needs no padding. */
        for (int run = 1; run < k; run *= 2) {
            for (int gap = run; gap > 0; gap /= 2) {
                for (int low = thread; low < k; low += WG) {
                    int high = low ^ (gap == run ? 2 * run - 1 : gap);
                    if (high > low && high < k) {
                        int a = load(indices, list + low), b = load(indices, list + high);
                        if (order_key(load(x, first + a)) < order_key(load(x, first + b))) {
                            store(indices, list + low, b);
                            store(indices, list + high, a);
                        }
                    }
                }
                barrier();
            }
        }
        for (int rank = thread; rank < k; rank += WG)
            store(values, list + rank, load(x, first + load(indices, list + rank)));
    }
}
