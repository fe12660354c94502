/* tlbench
op: embedding
dtype: [f32, f16, bf16]
args: table, ids, y, tokens, dim
groups: min(cdiv(tokens * cdiv(dim, 4), 256), max_groups)
local: 256
align: 16
*/
/* One thread for each four elements of a row. */
#include "../shared/grid.inc"
#include "../shared/vectors.inc"

kernel void embedding(in T table[], in int ids[], out T y[], int tokens, int dim) {
    int vectors = cdiv(dim, 4);
    GRID_LOOP(i, tokens * vectors) {
        int token = i / vectors, col = i % vectors * 4, from = load(ids, token) * dim + col;
        STORE_SOME(y, token * dim + col, dim - col, LOAD_SOME(table, from, dim - col, 0.0f))
    }
}
