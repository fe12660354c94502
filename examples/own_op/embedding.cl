/* tlbench
op: ./embedding.c
args: ids, table, y, width, tokens * width
global: tokens * width
local: 64
*/
__kernel void embedding(__global const int *ids, __global const float *table, __global float *y,
                        int width, int count) {
    int i = get_global_id(0);
    if (i < count)
        y[i] = table[ids[i / width] * width + i % width];
}
