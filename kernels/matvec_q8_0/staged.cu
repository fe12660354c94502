/* tlbench
op: matvec_q8_0
args: a, x, y, m, k
groups: min(cdiv(m, 4), compute_units * max(1, WARPS / warps))
local: 32 * warps
shared: bytes
define: {BITS: 8}
let: {warps: "cdiv(k, 1024)", bytes: "STAGES * 16 * (cdiv(k / 8 * 34, 16) + 2)", WARPS: 16}
tune: {STAGES: [2, 3, 4], WARPS: [16, 12, 24, 8]}
require: cuda_arch >= 80 && warps <= 32 && bytes + 2048 <= max_shared
align: 16
*/
// Rows reach shared memory in whole vectors, several ahead, and x is read once for all of them.
#include "../shared/cuda/blocks_staged.inc"
