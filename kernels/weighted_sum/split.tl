/* tlbench
op: weighted_sum
dtype: [f32, f16, bf16]
let:
  splits: min(cdiv(kv_len, 32), 64)
scratch: {partial: "f32[heads * splits * dim]"}
align: 16
launch:
  - entry: sum_splits
    args: p, v, partial, heads, kv_heads, kv_len, dim, splits
    groups: min(cdiv(heads * splits * cdiv(dim, 4), 128), max_groups)
    local: 128
  - entry: join_splits
    args: partial, o, heads, dim, splits
    groups: min(cdiv(heads * dim, 64), max_groups)
    local: 64
*/
/* Splitting the keys gives up to 64 times as many threads, each with vector loads. */
#include "../shared/grid.inc"
#include "../shared/vectors.inc"

kernel void sum_splits(in T p[], in T v[], out float partial[], int heads, int kv_heads, int kv_len,
                       int dim, int splits) {
    int quads = cdiv(dim, 4);
    GRID_LOOP(i, heads * splits * quads) {
        int d = i % quads * 4, part_row = i / quads, head = part_row / splits;
        int first = head / (heads / kv_heads) * kv_len * dim + d;
        float4 totals = splat(0.0f);
        for (int key = part_row % splits; key < kv_len; key += splits)
            totals += load(p, head * kv_len + key) * LOAD_SOME(v, first + key * dim, dim - d, 0.0f);
        STORE_SOME(partial, part_row * dim + d, dim - d, totals)
    }
}

kernel void join_splits(in float partial[], out T o[], int heads, int dim, int splits) {
    GRID_LOOP(i, heads * dim) {
        float total = 0.0f;
        for (int split = 0; split < splits; split++)
            total += load(partial, (i / dim * splits + split) * dim + i % dim);
        store(o, i, total);
    }
}
