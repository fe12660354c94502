/* tlbench
op: add
args: a, b, y, n
global: (n - 1) / 4
local: 64
require: n % 4 == 1 && n > 1
*/
// A float4 needs 16 bytes, where a packed_float4 would do with 4.
// expect: cause=misaligned
#include <metal_stdlib>
using namespace metal;

kernel void add(device const float *a, device const float *b, device float *y, constant uint &n,
                uint i [[thread_position_in_grid]]) {
    if (i == 0) y[0] = a[0] + b[0];
    float4 left = ((device const float4 *)(a + 1))[i];
    ((device packed_float4 *)(y + 1))[i] = left + ((device const packed_float4 *)(b + 1))[i];
}
