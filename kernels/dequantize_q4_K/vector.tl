/* tlbench
op: dequantize_q4_K
entry: dequantize_quads
args: x, y, n
groups: min(cdiv(n / 4, 2 * WG), max_groups)
local: WG
define: {Q4_K: 1, WG: 256}
align: 16
*/
/* Four values at a time, which share their scales and one vector store. */
#include "../shared/scaled_blocks_plain.inc"
