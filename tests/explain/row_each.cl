/* tlbench
op: matvec
args: a, x, y, m, k
global: "SLOW ? m : 32 * m"
local: 32
require: subgroup_size == 32
define: {SLOW: 1}
*/
// finds uncoalesced at --set m=64,k=256
__kernel void matvec(__global const float *a, __global const float *x, __global float *y, int m, int k) {
    int row = SLOW ? get_global_id(0) : get_group_id(0);
    float sum = 0;
    for (int i = SLOW ? 0 : get_local_id(0); row < m && i < k; i += SLOW ? 1 : 32)
        sum += a[row * k + i] * x[i]; // planted
    if (!SLOW)
        sum = sub_group_reduce_add(sum);
    if (row < m && (SLOW || get_local_id(0) == 0))
        y[row] = sum;
}
