/* tlbench
op: transpose
dtype: bf16
args: x, y
global: cols, rows
local: 16, 4
require: rows * cols <= 20000
*/
// No guard is needed, for the last groups of a grid are smaller.
#include <metal_stdlib>
using namespace metal;

kernel void transpose(device const bfloat *x, device bfloat *y, uint2 at [[thread_position_in_grid]],
                      uint2 size [[threads_per_grid]], uint2 own [[threads_per_threadgroup]],
                      uint t [[thread_index_in_threadgroup]], uint2 in [[thread_position_in_threadgroup]]) {
    threadgroup bfloat tile[64];
    tile[t] = x[at.y * size.x + at.x];
    threadgroup_barrier(mem_flags::mem_threadgroup);
    uint2 from(t / own.y, t % own.y), to = at - in + from;
    y[to.x * size.y + to.y] = tile[from.y * own.x + from.x];
}
