/* tlbench
op: mul
args: a, b, y, n
global: 4096
local: 64
*/
// A thread's share is found from a product that overflows 32 bits.
// expect: cause=unwritten
kernel void mul(global const float *a, global const float *b, global float *y, int n) {
    uint id = get_global_id(0), count = get_global_size(0);
    for (uint i = id * n / count; i < (id + 1) * n / count; i++)
        y[i] = a[i] * b[i];
}
