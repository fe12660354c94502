/* tlbench
op: add
args: a, b, y, n, copy
groups: cdiv(n, 64)
local: 64
scratch: {copy: "f32[cdiv(n, 64) * 64]"}
*/
// mem_threadgroup does not order accesses to device memory.
// expect: cause=race; reason~global memory
#include <metal_stdlib>
using namespace metal;

kernel void add(device const float *a, device const float *b, device float *y, constant uint &n,
                device float *copy, uint i [[thread_position_in_grid]]) {
    copy[i ^ 32] = (i ^ 32) < n ? a[i ^ 32] : 0;
    threadgroup_barrier(mem_flags::mem_threadgroup);
    if (i < n) y[i] = copy[i] + b[i];
}
