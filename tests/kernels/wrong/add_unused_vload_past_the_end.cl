/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
backend: sim
*/
// Only the first of the four elements is used, so an optimiser would read no more than that.
// expect: cause=bounds; reason~cl:14\b
kernel void add(global const float *a, global const float *b, global float *y, int n) {
    int i = get_global_id(0);
    if (i >= n)
        return;
    float4 ahead = vload4(0, a + i);
    y[i] = ahead.x + b[i];
}
