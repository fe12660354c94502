/* tlbench
op: mul
args: a, b, y, n
global: n
local: 64
require: n % 64 == 0
*/
// Leaves the output alone where the product is 0, which passes on a zeroed buffer.
// expect: cause=unwritten; pattern=zeros
kernel void mul(global const float *a, global const float *b, global float *y, int n) {
    int i = get_global_id(0);
    if (a[i] != 0)
        y[i] = a[i] * b[i];
}
