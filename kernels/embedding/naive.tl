/* tlbench
op: embedding
dtype: [f32, f16, bf16]
args: table, ids, y, tokens, dim
groups: min(cdiv(tokens * dim, 256), max_groups)
local: 256
*/
/* One thread for each output. */
#include "../shared/grid.inc"

kernel void embedding(in T table[], in int ids[], out T y[], int tokens, int dim) {
    GRID_LOOP(i, tokens * dim)
        store(y, i, load(table, load(ids, i / dim) * dim + i % dim));
}
