/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 64
*/
// Two SIMD-groups write their sums, and all 32 places are added. An initialiser does not set them.
// expect: cause=unset; reason~partial
#include <metal_stdlib>
using namespace metal;

kernel void matvec(device const float *a, device const float *x, device float *y, constant uint &k,
                   uint row [[threadgroup_position_in_grid]], uint t [[thread_index_in_threadgroup]],
                   uint lane [[thread_index_in_simdgroup]]) {
    threadgroup float partial[32] = {0};
    float sum = 0;
    for (uint j = t; j < k; j += 64) sum += a[ulong(row) * k + j] * x[j];
    sum = simd_sum(sum);
    if (lane == 0) partial[t / 32] = sum;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    sum = simd_sum(partial[lane]);
    if (t == 0) y[row] = sum;
}
