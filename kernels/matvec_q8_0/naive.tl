/* tlbench
op: matvec_q8_0
entry: matvec
args: a, x, y, m, k
groups: min(cdiv(m, 32), max_groups)
local: 32
define: {BITS: 8}
align: 4
*/
/* One thread for each row. */
#include "../shared/blocks_naive.inc"
