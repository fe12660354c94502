/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
*/
// The two indices are swapped, and so one runs into the next row.
// expect: cause=bounds; reason~cu:14\b; reason~held\[..\]\[2\]
__global__ void add(const float *a, const float *b, float *y, int n) {
    float held[4][2];
    int i = blockIdx.x * 64 + threadIdx.x, side = i % 2, slot = i % 3;
    if (i >= n)
        return;
    held[side][slot] = a[i];
    y[i] = held[side][slot] + b[i];
}
