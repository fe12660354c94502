/* tlbench
op: add
args: a, b, y, n
groups: min(cdiv(n, 128), 65535)
local: 128
*/
// The grid is capped at 65535 groups, and nothing loops over the rest.
// expect: cause=unwritten; reason~the last
kernel void add(global const float *a, global const float *b, global float *y, int n) {
    int i = get_global_id(0);
    if (i < n)
        y[i] = a[i] + b[i];
}
