/* tlbench
op: matmul
tune: {SPLITS: [3, 8]}
scratch: {partial: "f32[SPLITS * m * n]"}
require: trans_b == 1
launch:
  - {entry: slices, args: "a, b, partial, m, n, k", global: "m * n, SPLITS", local: "32, 1"}
  - {entry: total, args: "partial, c, m * n", global: m * n, local: 32}
*/
// Interleaved slices of k go to scratch, and a second pass adds them.
kernel void slices(global const float *a, global const float *b, global float *partial, int m,
                   int n, int k) {
    int id = get_global_id(0), slice = get_global_id(1);
    if (id >= m * n)
        return;
    float sum = 0;
    for (int p = slice; p < k; p += SPLITS)
        sum = fma(a[id / n * k + p], b[id % n * k + p], sum);
    partial[slice * m * n + id] = sum;
}

kernel void total(global const float *partial, global float *c, int count) {
    int id = get_global_id(0);
    if (id >= count)
        return;
    c[id] = partial[id];
    for (int slice = 1; slice < SPLITS; slice++)
        c[id] += partial[slice * count + id];
}
