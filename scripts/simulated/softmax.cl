/* tlbench
op: softmax
args: x, y, cols
groups: rows
local: THREADS
define: {THREADS: 64}
*/
float reduce(float value, __local float *partial, bool is_max) {
    int t = get_local_id(0);
    partial[t] = value;
    for (int half_of = THREADS / 2; half_of; half_of /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (t < half_of)
            partial[t] = is_max ? fmax(partial[t], partial[t + half_of]) : partial[t] + partial[t + half_of];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return partial[0];
}

__kernel void softmax(__global const float *x, __global float *y, int cols) {
    __local float tops[THREADS], totals[THREADS];
    x += get_group_id(0) * cols;
    y += get_group_id(0) * cols;
    float top = -INFINITY, total = 0;
    for (int c = get_local_id(0); c < cols; c += THREADS)
        top = fmax(top, x[c]);
    top = reduce(top, tops, true);
    for (int c = get_local_id(0); c < cols; c += THREADS)
        total += exp(x[c] - top);
    float scale = 1 / reduce(total, totals, false);
    for (int c = get_local_id(0); c < cols; c += THREADS)
        y[c] = exp(x[c] - top) * scale;
}
