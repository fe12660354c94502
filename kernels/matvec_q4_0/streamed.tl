/* tlbench
op: matvec_q4_0
args: a, x, y, m, k
groups: min(cdiv(m, 4), max_groups)
local: WG
define: {BITS: 4}
tune: {WG: [128, 64, 256]}
align: 16
*/
/* Four rows share each value of x, and codes become floats without a conversion. */
#include "../shared/blocks_streamed.inc"
