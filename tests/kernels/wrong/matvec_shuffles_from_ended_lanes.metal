/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 32
*/
// Lanes without work return, and the others still shuffle from them.
// expect: cause=subgroup; reason~not active
#include <metal_stdlib>
using namespace metal;

kernel void matvec(device const float *a, device const float *x, device float *y, constant uint &k,
                   uint row [[threadgroup_position_in_grid]], uint t [[thread_index_in_threadgroup]],
                   uint lane [[thread_index_in_simdgroup]]) {
    if (t >= k) return;
    float sum = 0;
    for (uint j = t; j < k; j += 32) sum += a[ulong(row) * k + j] * x[j];
    for (ushort by = 16; by; by /= 2) sum += simd_shuffle_down(sum, by);
    if (lane == 0) y[row] = sum;
}
