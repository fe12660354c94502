/* tlbench
op: ../ops/threshold.py
dtype: f32
args: x, y, n
global: n
local: 8
*/
// The threshold itself gives 0.
kernel void threshold(global const float *x, global float *y, int n) {
    int i = get_global_id(0);
    if (i < n)
        y[i] = x[i] > 0.5f ? x[i] : 0;
}
