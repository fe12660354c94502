/* tlbench
op: add
args: a, b, y, n
groups: cdiv(n, 64)
local: 64
*/
// It needs a grid of exactly n threads, but is launched in whole groups.
// expect: cause=bounds
#include <metal_stdlib>
using namespace metal;

kernel void add(device const float *a, device const float *b, device float *y, constant uint &n,
                uint i [[thread_position_in_grid]]) {
    y[i] = a[i] + b[i];
}
