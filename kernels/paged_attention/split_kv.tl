/* tlbench
op: paged_attention
dtype: [f32, f16, bf16]
define:
  LANES: max(pow2(cdiv(dim, 16)), 4)
  ALIGNED: 1
  LANES_FIT: LANES <= subgroup_size
  LEAST_PARTS: 1
  JOINERS: "splits > 32 ? 16 : 4"
let:
  shortest: min_len
  longest: "window > 0 ? min(window, max_pages * page_size) : max_pages * page_size"
  blocks: seqs * kv_heads * cdiv(heads / kv_heads, 4)
  GROUPS: 2000
  span: 128 * max(1, min(4, blocks * longest / (128 * GROUPS)))
  splits: cdiv(longest, span)
require: dim % 4 == 0 && dim <= 512
scratch:
  partial: "f32[seqs * splits * heads * dim]"
  statistics: "f32[seqs * splits * heads * 2]"
  parts: "i32[2 * seqs]"
align: 16
local: 128
launch:
  - entry: attend_splits
    args: q, k, v, table, lens, sinks, partial, statistics, parts, seqs, heads, kv_heads, dim,
      page_size, max_pages, scale * k_scale, window, softcap, has_sinks, span, splits
    groups: min(blocks * splits, max_groups)
  - entry: join_parts
    args: partial, statistics, parts, q_starts, o, lse, seqs, 1, heads, kv_heads, dim, v_scale, base2
    groups: min(cdiv(seqs * heads * dim / 4 * JOINERS, 128), max_groups)
*/
/* For decoding without matrix units: a group takes up to 512 keys and four heads that share them. The
 * grid suits the longest sequence that the table can hold, and the groups beyond a sequence's end leave. */
#include "../shared/split_keys.inc"
#include "parts.inc"

#define START_OF(key) lines[max(min(key, keys - 1), 0)]
#define SCORE_OF(product, i) (key < keys ? LOG2_E * capped(scale * (product), softcap) : -INFINITY)
#define SINK(i) (LOG2_E * load(sinks, head + min(i, count - 1)))

kernel void attend_splits(in T q[], in T k[], in T v[], in int table[], in int lens[], in float sinks[],
                          out float sums[], out float statistics[], out int parts[], int seqs, int heads,
                          int kv_heads, int dim, int page_size, int max_pages, float scale, int window,
                          float softcap, int has_sinks, int span, int splits) {
    shared float4 partial[PARTIALS];
    shared float4 weights[MOST_KEYS];
    shared int lines[MOST_KEYS];
    int thread = local_id(0), sharing = heads / kv_heads, blocks = cdiv(sharing, 4);

    for (int job = group_id(0); job < splits * seqs * kv_heads * blocks; job += group_count(0)) {
        int kv_head = job / blocks % kv_heads, seq = job / blocks / kv_heads % seqs;
        int split = job / blocks / kv_heads / seqs, end = load(lens, seq);
        int first_seen = first_key(end, window), used = max(cdiv(end - first_seen, span), 1);
        if (split >= used)
            continue;
        int head = kv_head * sharing + job % blocks * 4, count = min(4, sharing - job % blocks * 4);
        int first_row = seq * heads + head, part_row = (seq * splits + split) * heads + head;
        int begin = first_seen + split * span, keys = min(span, end - begin);
        barrier();
        for (int key = thread; key < max(keys, 1); key += WG)
            lines[key] = keys > 0 ? (PAGED_SLOT(seq, begin + key) * kv_heads + kv_head) * dim : 0;
        barrier();

        bool has_sink = has_sinks != 0 && split == 0;
        float4 sink = has_sink ? float4(SINK(0), SINK(1), SINK(2), SINK(3)) : splat(-FLT_MAX);
        float4 top = sink, totals = splat(0.0f);
        SCORE_KEYS
        WEIGH_KEYS(top, totals, SCORE_OF, 1.0f)
        if (has_sink)
            totals += MAP4(exp2, sink - top);
        MIX_VALUES(STORE_SOME(sums, (part_row + row) * dim + d, dim - d, sum))
        if (thread < count) {
            store(statistics, 2 * (part_row + thread), lane_of(top, thread));
            store(statistics, 2 * (part_row + thread) + 1, lane_of(totals, thread));
        }
        if (head + split + thread == 0) {
            store(parts, 2 * seq, seq * splits);
            store(parts, 2 * seq + 1, seq * splits + used - 1);
        }
    }
}
