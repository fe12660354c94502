/* tlbench
op: matvec
args: a, x, y, m, k
global: m
local: 8
*/
// In long rows only a is masked in the last vector.
// expect: cause=overread x; smallest~k=513
kernel void matvec(global const float *a, global const float *x, global float *y, int m, int k) {
    int row = get_global_id(0);
    if (row >= m)
        return;
    float sum = 0;
    for (int p = 0; p < (k > 512 ? (k + 3) / 4 * 4 : k); p++)
        sum += (p < k ? a[row * k + p] : 0) * x[p];
    y[row] = sum;
}
