/* tlbench
op: transpose
args: x, y, rows, cols
groups: cols / 32, rows / 32
require: [rows % 32 == 0, cols % 32 == 0]
define: {SLOW: 1}
*/
// finds bank_conflicts at --set rows=64,cols=64
#version 450
layout(local_size_x = 32, local_size_y = 8) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };
layout(push_constant) uniform Sizes { uint rows, cols; };
shared float tile[32][33 - SLOW];
void main() {
    uint left = gl_WorkGroupID.x * 32, top = gl_WorkGroupID.y * 32, lane = gl_LocalInvocationID.x;
    for (uint r = gl_LocalInvocationID.y; r < 32; r += 8)
        tile[r][lane] = x[(top + r) * cols + left + lane];
    barrier();
    for (uint r = gl_LocalInvocationID.y; r < 32; r += 8)
        y[(left + r) * rows + top + lane] = tile[lane][r]; // planted
}
