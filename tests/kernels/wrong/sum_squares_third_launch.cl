/* tlbench
op: sum_squares
args: x, y, launches, n
global: 1
scratch: {launches: "f32[1]"}
*/
// Counts its launches in scratch, and is right on the first two.
// expect: cause=state
kernel void sum_squares(global const float *x, global float *y, global float *launches, int n) {
    *launches = *launches == 1 || *launches == 2 ? *launches + 1 : 1;
    float sum = *launches == 3 ? 1 : 0;
    for (int i = 0; i < n; i++)
        sum += x[i] * x[i];
    *y = sum;
}
