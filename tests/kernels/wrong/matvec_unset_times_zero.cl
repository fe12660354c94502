/* tlbench
op: matvec
args: a, x, y, m, k
global: m
local: 8
backend: sim
*/
// Past the row's end the weight is 0, but the value that it multiplies is never set.
// expect: cause=unset; reason~cl:16\b; reason~reads value
kernel void matvec(global const float *a, global const float *x, global float *y, int m, int k) {
    size_t row = get_global_id(0);
    if (row >= m)
        return;
    float sum = 0;
    for (int p = 0; p < (k + 3) / 4 * 4; p++) {
        float value, weight = 0;
        if (p < k)
            value = a[row * k + p], weight = x[p];
        sum += value * weight;
    }
    y[row] = sum;
}
