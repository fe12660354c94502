/* tlbench
op: embedding_backward
dtype: [f32, f16, bf16]
scratch: {sums: "f32[vocab, dim]"}
zero: sums
launch:
  - entry: add_tokens
    args: dy, ids, sums, tokens, dim, padding_idx
    groups: min(cdiv(dim, 32), max_groups)
    local: 32
  - entry: round_sums
    args: sums, dtable, vocab * dim
    groups: min(cdiv(vocab * dim, 256), max_groups)
    local: 256
*/
/* One thread for each column, so that no two add to the same element. */
#include "../shared/grid.inc"

kernel void add_tokens(in T dy[], in int ids[], inout float sums[], int tokens, int dim,
                       int padding_idx) {
    GRID_LOOP(col, dim) {
        for (int token = 0; token < tokens; token++) {
            int id = load(ids, token);
            if (id != padding_idx)
                store(sums, id * dim + col, load(sums, id * dim + col) + load(dy, token * dim + col));
        }
    }
}

kernel void round_sums(in float sums[], out T dtable[], int count) {
    GRID_LOOP(i, count)
        store(dtable, i, load(sums, i));
}
