/* tlbench
op: dequantize_mxfp4
entry: dequantize
args: x, y, n
groups: min(cdiv(n, 256), max_groups)
local: 256
define: {MXFP4: 1}
align: 4
*/
/* One thread for each value. */
#include "../shared/scaled_blocks_plain.inc"
