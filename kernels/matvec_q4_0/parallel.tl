/* tlbench
op: matvec_q4_0
entry: matvec
args: a, x, y, m, k, lanes
groups: min(cdiv(m, WG / lanes), max_groups)
local: WG
define: {BITS: 4, WG: 256}
let:
  lanes: min(pow2(cdiv(k, 16)), 64)
align: 16
*/
/* Up to 64 threads share a row, and a scale is applied once to eight products. */
#include "../shared/blocks_parallel.inc"
