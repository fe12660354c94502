/* tlbench
op: matvec
args: a, x, y, shared(4 * WG), k
groups: m
local: WG
let: {WG: "min(pow2(k), 16)"}
*/
// A tree in a local argument, as wide as the row allows.
kernel void matvec(global const float *a, global const float *x, global float *y,
                   local float *partial, int k) {
    int row = get_group_id(0), id = get_local_id(0);
    float sum = 0;
    for (int p = id; p < k; p += get_local_size(0))
        sum += a[row * k + p] * x[p];
    partial[id] = sum;
    for (int step = get_local_size(0) / 2; step; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < step)
            partial[id] += partial[id + step];
    }
    if (id == 0)
        y[row] = partial[0];
}
