/* tlbench
op: matvec_q4_K
args: a, x, y, m, k
groups: min(cdiv(m, 8), max_groups)
local: WG
define:
  Q4_K: 1
  WG: 32 * min(cdiv(k, 1024), 4)
align: 16
*/
/* Eight rows share each value of x, and the blocks come in loads of 16 bytes. */
#include "../shared/scaled_blocks_streamed.inc"
