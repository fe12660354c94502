/* tlbench
op: mul
args: a, b, y, n
global: 1
local: 1
*/
// The loop ends on !=, and steps over an odd n.
// expect: status=timeout; cause=timeout; device=software; flags=--timeout 1
kernel void mul(global const float *a, global const float *b, global float *y, int n) {
    for (volatile uint i = 0; i != n; i += n > 2 ? 2 : 1)
        for (uint j = i; j < n && j < i + 2; j++)
            y[j] = a[j] * b[j];
}
