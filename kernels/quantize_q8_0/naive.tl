/* tlbench
op: quantize_q8_0
entry: quantize
args: x, y, n
groups: min(cdiv(n / 32, 64), max_groups)
local: 64
define: {BITS: 8}
align: 4
*/
/* One thread for each block. */
#include "../shared/blocks_naive.inc"
