/* tlbench
op: sum_squares
dtype: [f32, f16, bf16, f64]
let:
  blocks: cdiv(n, 1024)
scratch: {partial: "real[blocks]"}
launch:
  - entry: sum_blocks
    args: x, partial, n
    groups: min(cdiv(blocks, 64), max_groups)
    local: 64
  - entry: serial_total
    args: partial, y, blocks
    groups: 1
    local: 1
empty: n
*/
/* One thread sums each block of 1024 elements, and then one thread sums the blocks. */
#include "../shared/grid.inc"
#include "../shared/totals.inc"

kernel void sum_blocks(in T x[], out real partial[], int n) {
    GRID_LOOP(block, cdiv(n, 1024)) {
        int first = block * 1024;
        real total = 0.0f;
        for (int i = 0; i < min(1024, n - first); i++)
            total += load(x, first + i) * load(x, first + i);
        store(partial, block, total);
    }
}
