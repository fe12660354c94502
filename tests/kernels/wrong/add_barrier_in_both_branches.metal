/* tlbench
op: add
args: a, b, y, n
groups: cdiv(n, 64)
local: 64
*/
// The two halves of a group wait at different barriers.
// expect: cause=barrier
#include <metal_stdlib>
using namespace metal;

kernel void add(device const float *a, device const float *b, device float *y, constant uint &n,
                uint i [[thread_position_in_grid]], uint t [[thread_index_in_threadgroup]]) {
    threadgroup float tile[64];
    if (t < 32) {
        tile[t + 32] = i + 32 < n ? a[i + 32] : 0;
        threadgroup_barrier(mem_flags::mem_threadgroup);
    } else {
        tile[t - 32] = i - 32 < n ? a[i - 32] : 0;
        threadgroup_barrier(mem_flags::mem_threadgroup);
    }
    if (i < n) y[i] = tile[t] + b[i];
}
