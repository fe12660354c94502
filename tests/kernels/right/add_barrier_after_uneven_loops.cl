/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
require: n <= 20000
backend: sim
*/
// Threads go round the inner loops unequally often, and meet once in each round of the outer one.
kernel void add(global const float *a, global const float *b, global float *y, int n) {
    local float tile[64];
    int i = get_global_id(0), id = get_local_id(0), left = id % 5, turn = 0;
    do {
        do
            tile[id] = i < n ? a[i] : 0;
        while (--left > 0);
        for (int k = 0; k < id % 3; k++)
            if (n < 0)
                barrier(CLK_LOCAL_MEM_FENCE);
        barrier(CLK_LOCAL_MEM_FENCE);
        left = id % 4;
    } while (++turn < 3);
    if (i < n)
        y[i] = tile[id] + b[i];
}
