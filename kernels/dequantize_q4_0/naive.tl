/* tlbench
op: dequantize_q4_0
entry: dequantize
args: x, y, n
groups: min(cdiv(n, 256), max_groups)
local: 256
define: {BITS: 4}
align: 4
*/
/* One thread for each value. */
#include "../shared/blocks_naive.inc"
