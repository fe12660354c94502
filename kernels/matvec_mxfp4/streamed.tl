/* tlbench
op: matvec_mxfp4
args: a, x, y, m, k
groups: min(cdiv(m, 8), max_groups)
local: WG
define:
  MXFP4: 1
  WG: 32 * min(cdiv(k, 1024), 4)
align: 16
spare: {a: 15}
*/
/* Eight rows share each value of x, and the blocks come in loads of 16 bytes. */
#include "../shared/scaled_blocks_streamed.inc"
