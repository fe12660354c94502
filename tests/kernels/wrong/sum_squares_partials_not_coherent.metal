/* tlbench
op: sum_squares
args: x, y, n, partial, done
scratch: {partial: "f32[4]", done: "u32[1]"}
zero: done
groups: 4
local: 32
require: n <= 20000
*/
// Device memory is coherent only within a group, whatever fences lie between.
// expect: cause=race; reason~not coherent
#include <metal_stdlib>
using namespace metal;

kernel void sum_squares(device const float *x, device float *y, constant uint &n,
                        device float *partial, device atomic_uint *done,
                        uint i [[thread_position_in_grid]], uint lane [[thread_index_in_simdgroup]],
                        uint group [[threadgroup_position_in_grid]], uint groups [[threadgroups_per_grid]]) {
    float sum = 0;
    for (uint j = i; j < n; j += 32 * groups) sum += x[j] * x[j];
    sum = simd_sum(sum);
    if (lane) return;
    partial[group] = sum;
    atomic_thread_fence(mem_flags::mem_device, memory_order_seq_cst, thread_scope_device);
    if (atomic_fetch_add_explicit(done, 1, memory_order_relaxed) + 1 < groups) return;
    atomic_thread_fence(mem_flags::mem_device, memory_order_seq_cst, thread_scope_device);
    sum = 0;
    for (uint j = 0; j < groups; j++) sum += partial[j];
    *y = sum;
}
