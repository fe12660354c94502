/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 1
require: m * k <= 20000 && m <= 300
backend: sim
*/
// vload4 needs only the alignment of one element.
kernel void matvec(global const float *a, global const float *x, global float *y, int k) {
    a += get_group_id(0) * k;
    float sum = 0;
    for (int p = 0; p < k / 4; p++)
        sum += dot(vload4(p, a), vload4(p, x));
    for (int p = k / 4 * 4; p < k; p++)
        sum += a[p] * x[p];
    y[get_group_id(0)] = sum;
}
