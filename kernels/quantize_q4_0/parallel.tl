/* tlbench
op: quantize_q4_0
entry: quantize
args: x, y, n
groups: min(cdiv(n / 4, WG), max_groups)
local: WG
define: {BITS: 4, WG: 256}
align: 16
*/
/* Eight threads share a block, so its loads and stores are coalesced. */
#include "../shared/blocks_parallel.inc"
