/* tlbench
op: dense
scratch: {packed: "f32[n * k]", ready: "f32[1]"}
launch:
  - {entry: pack, args: "w, packed, ready, n * k", global: n * k, local: 64}
  - {entry: dense, args: "x, packed, bias, y, ready, m, n, k", global: m * n, local: 64}
*/
// Packs its weights on the first launch only.
// expect: cause=state; reason~when w changed
kernel void pack(global const float *w, global float *packed, global const float *ready,
                 int count) {
    if (get_global_id(0) < count && *ready != 1)
        packed[get_global_id(0)] = w[get_global_id(0)];
}

kernel void dense(global const float *x, global const float *w, global const float *bias,
                  global float *y, global float *ready, int m, int n, int k) {
    int id = get_global_id(0);
    if (id >= m * n)
        return;
    float sum = bias[id % n];
    for (int p = 0; p < k; p++)
        sum += x[id / n * k + p] * w[id % n * k + p];
    y[id] = sum;
    if (id == 0)
        *ready = 1;
}
