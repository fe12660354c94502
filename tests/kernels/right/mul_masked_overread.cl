/* tlbench
op: mul
args: a, b, y, n
global: cdiv(n, 4)
local: 64
spare: {a: 3, b: 3}
*/
// Loads whole vectors past the end, and stores only the lanes that exist.
kernel void mul(global const float *a, global const float *b, global float *y, int n) {
    int i = 4 * get_global_id(0);
    if (i >= n)
        return;
    float lanes[4];
    vstore4(vload4(0, a + i) * vload4(0, b + i), 0, lanes);
    for (int j = 0; j < min(4, n - i); j++)
        y[i + j] = lanes[j];
}
