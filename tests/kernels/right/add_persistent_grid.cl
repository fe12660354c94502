/* tlbench
op: add
args: a, b, y, n
groups: 2 * compute_units
local: 64
*/
// A few groups stride backwards over any length.
kernel void add(global const float *a, global const float *b, global float *y, int n) {
    for (long i = n - 1 - (long)get_global_id(0); i >= 0; i -= get_global_size(0))
        y[i] = b[i] + a[i];
}
