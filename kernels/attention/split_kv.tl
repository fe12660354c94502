/* tlbench
op: attention
dtype: [f32, f16, bf16]
define:
  LANES: max(pow2(cdiv(dim, 16)), 4)
  OUTPUTS: "kv_len > 16384 ? 16 : 32"
  ALIGNED: dim % 4 == 0
  LANES_FIT: LANES <= subgroup_size
let:
  rows: heads / kv_heads * q_len
  caches: batch * kv_heads
  span: 128 * max(1, min(4, caches * cdiv(rows, 4) * kv_len / (128 * GROUPS)))
  splits: cdiv(kv_len, span)
  parts: batch * heads * q_len * splits
  GROUPS: 1000
tune: {GROUPS: [1000, 500, 2000, 4000]}
require: q_len <= 8 && dim <= 512 && (batch * heads <= 2048 || kv_len * dim >= 1024)
scratch: {sums: "f32[parts * dim]", statistics: "f32[parts * 2]"}
align: 16
local: 128
launch:
  - entry: attend_splits
    args: q, k, v, sums, statistics, caches, rows, q_len, kv_len, kv_cap, dim, causal, span
    groups: min(caches * splits * cdiv(rows, 4), max_groups)
  - entry: join_splits
    args: sums, statistics, o, batch * heads * q_len, dim, splits
    groups: min(cdiv(batch * heads * q_len * dim, OUTPUTS), max_groups)
*/
/* For decoding: a group takes up to 512 keys and four queries that share them, so that a few queries
 * still fill the device. A second pass joins the splits by their maxima and totals. */
#include "../shared/split_keys.inc"
#include "rows.inc"

#define START_OF(key) (kv_first + min(key, keys - 1) * dim)
#define MASKED(score, i) \
    (split * span + key < min(split * span + keys, visible_keys(first_row + i, q_len, kv_len, causal)) \
         ? score : -INFINITY)

/* `rows` queries share each of the `caches`. A split has `span` keys, a multiple of WG. */
kernel void attend_splits(in T q[], in T k[], in T v[], out float sums[], out float statistics[],
                          int caches, int rows, int q_len, int kv_len, int kv_cap, int dim,
                          int causal, int span) {
    shared float4 partial[PARTIALS];
    shared float4 weights[MOST_KEYS];
    int thread = local_id(0), splits = cdiv(kv_len, span), blocks = cdiv(rows, 4);

    for (int job = group_id(0); job < caches * splits * blocks; job += group_count(0)) {
        int split = job / blocks % splits, cache = job / blocks / splits;
        int first_row = cache * rows + job % blocks * 4, count = min(4, rows - job % blocks * 4);
        int kv_first = (cache * kv_cap + split * span) * dim;
        int keys = min(span, kv_len - split * span);

        float4 top = splat(-FLT_MAX), totals = splat(0.0f); /* a query may see no key of a split */
        SCORE_KEYS
        WEIGH_KEYS(top, totals, MASKED, LOG2_E * rsqrt(float(dim)))
        MIX_VALUES(STORE_SOME(sums, ((first_row + row) * splits + split) * dim + d, dim - d, sum))
        if (thread < count) {
            int part = (first_row + thread) * splits + split;
            store(statistics, 2 * part, lane_of(top, thread));
            store(statistics, 2 * part + 1, lane_of(totals, thread));
        }
        barrier();
    }
}

/* Of two parts, each a maximum, a total of weights and a weighted sum. */
float4 join(float4 a, float4 b, float scale) {
    float top = max(a.x, b.x);
    float4 both = a * exp2((a.x - top) * scale) + b * exp2((b.x - top) * scale);
    return float4(top, both.y, both.z, 0.0f);
}

/* A group makes OUTPUTS elements, and the threads that share one divide its splits between them. */
kernel void join_splits(in float sums[], in float statistics[], out T o[], int rows, int dim,
                        int splits) {
    shared float4 joined[WG];
    float scale = LOG2_E * rsqrt(float(dim));
    int thread = local_id(0);
    for (int block = group_id(0); block < cdiv(rows * dim, OUTPUTS); block += group_count(0)) {
        int i = min(OUTPUTS * block + thread % OUTPUTS, rows * dim - 1), first = i / dim * splits;
        float4 mine = float4(-FLT_MAX, 0.0f, 0.0f, 0.0f);
        for (int part = first + thread / OUTPUTS; part < first + splits; part += WG / OUTPUTS)
            mine = join(mine, float4(load(statistics, 2 * part), load(statistics, 2 * part + 1),
                                     load(sums, part * dim + i % dim), 0.0f), scale);
        joined[thread] = mine;
        barrier();
        for (int other = thread + OUTPUTS; other < (thread < OUTPUTS ? WG : 0); other += OUTPUTS)
            mine = join(mine, joined[other], scale);
        if (thread < OUTPUTS && OUTPUTS * block + thread < rows * dim)
            store(o, i, mine.z / mine.y);
        barrier();
    }
}
