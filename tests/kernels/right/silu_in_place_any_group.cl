/* tlbench
op: silu
args: y, n
global: n
inplace: {y: x}
*/
// In place, with exp2, no bounds test and a group size that the driver chooses.
kernel void silu(global float *y, int n) {
    int i = get_global_id(0);
    y[i] *= native_recip(1 + exp2(-M_LOG2E_F * y[i]));
}
