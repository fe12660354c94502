/* tlbench
op: matvec_mxfp4
entry: matvec
args: a, x, y, m, k
groups: min(cdiv(m, 32), max_groups)
local: 32
define: {MXFP4: 1}
align: 4
*/
/* One thread for each row. */
#include "../shared/scaled_blocks_plain.inc"
