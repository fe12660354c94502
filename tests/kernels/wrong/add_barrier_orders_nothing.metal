/* tlbench
op: add
args: a, b, y, n
groups: cdiv(n, 64)
local: 64
*/
// mem_none makes the threads wait for each other, and orders no memory.
// expect: cause=race; reason~:17: .*tile
#include <metal_stdlib>
using namespace metal;

kernel void add(device const float *a, device const float *b, device float *y, constant uint &n,
                uint i [[thread_position_in_grid]], uint t [[thread_index_in_threadgroup]]) {
    threadgroup float tile[64];
    tile[t ^ 32] = (i ^ 32) < n ? a[i ^ 32] : 0;
    threadgroup_barrier(mem_flags::mem_none);
    if (i < n) y[i] = tile[t] + b[i];
}
