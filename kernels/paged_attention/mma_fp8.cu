/* tlbench
op: paged_attention
dtype: [f16, bf16]
types: {k: f8e4m3, v: f8e4m3}
define:
  FROM_FP8: 1
  DIM: 128
  HEADS: "heads / kv_heads <= 8 ? 8 : 16"
  DEPTH: "max_shared < 112 * 1024 ? 1 : 2"
  RESIDENT: "max_shared < 224 * 1024 ? 1 : 2"
  SETUP: 8 # what it costs to start a sequence, in turns
  JOINERS: "shares > 16 * seqs ? 8 : shares > 2 * seqs ? 2 : 1"
let:
  shortest: min_len
  blocks: kv_heads * cdiv(heads / kv_heads, HEADS)
  shares: max(1, min(RESIDENT * compute_units / blocks, seqs * cdiv(max_pages * page_size, 128)))
  part_rows: (shares + seqs) * heads
require:
  - cuda_arch >= 89 && dim <= 128 && dim % 16 == 0
  - pages * page_size < 1 << 31 && heads < 1 << 20 && seqs * heads < 1 << 27
scratch: {sums: "f32[part_rows * DIM]", weights: "f32[part_rows * 2]", parts: "i32[2 * seqs]"}
align: 16
local: 128
launch:
  - entry: attend
    args:
      - struct(q, k, v, table, lens, sinks, seqs, kv_heads, page_size, max_pages, window, has_sinks,
          scale * k_scale, softcap)
      - struct(o, lse, sums, weights, parts, heads, dim, base2, v_scale)
    groups: blocks, shares
    shared: 4 * DEPTH * 9344
  - entry: join_parts
    args: struct(o, lse, sums, weights, parts, heads, dim, base2, v_scale), seqs
    groups: seqs * heads * DIM * JOINERS / 512 + 1
*/
// Decoding on tensor cores, over a cache of 8 bits that is widened in registers.
#include "decode.inc"
