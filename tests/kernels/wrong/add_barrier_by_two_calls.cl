/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
backend: sim
*/
// Each half of the group has a call of its own, though both are on one line.
// expect: cause=barrier; reason~another call
float meet(float value) {
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}

kernel void add(global const float *a, global const float *b, global float *y, int n) {
    int i = get_global_id(0), at = i < n ? i : 0;
    float sum = i % 64 < 32 ? meet(a[at]) + b[at] : meet(b[at]) + a[at];
    if (i < n)
        y[i] = sum;
}
