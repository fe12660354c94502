/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
*/
// The sum passes through a half.
// expect: cause=.*; reason~expected
#include <metal_stdlib>
using namespace metal;

kernel void add(device const float *a, device const float *b, device float *y, constant uint &n,
                uint i [[thread_position_in_grid]]) {
    y[i] = half(a[i]) + half(b[i]);
}
