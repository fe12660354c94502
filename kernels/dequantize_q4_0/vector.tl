/* tlbench
op: dequantize_q4_0
entry: dequantize
args: x, y, n
groups: min(cdiv(n / 4, WG), max_groups)
local: WG
define: {BITS: 4, WG: 256}
align: 16
*/
/* Four values a thread, from 16-bit loads into one vector store. */
#include "../shared/blocks_parallel.inc"
