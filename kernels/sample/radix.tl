/* tlbench
op: sample
dtype: [f32, f16, bf16]
entry: sample_rows
args: logits, coins, ids, rows, vocab, rate, most, top_p, sorted
let:
  rate: "1.4426950408889634 / (temperature == 0 ? 1.0 : temperature)"
  most: "temperature == 0 ? 1 : top_k > 0 ? min(top_k, vocab) : vocab"
groups: min(rows, max_groups)
local: WG
define:
  ALIGNED: vocab * dtype_size % 16 == 0
  WG: "vocab <= 2048 ? 32 : vocab > 16384 && max_shared >= 49152 && max_local >= 512 ? 512 : 256"
  LEFTOVERS: 0
require: vocab <= 16777216  # floats count the tokens
align: 16
*/
/* A group for each row, and no sort. */
#include "radix.inc"
