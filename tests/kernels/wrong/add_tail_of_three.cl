/* tlbench
op: add
args: a, b, y, n
global: cdiv(n, 4)
local: 64
*/
// The scalar tail handles at most two elements.
// expect: cause=unwritten; smallest=n=3; condition~n % 2 != 0
kernel void add(global const float *a, global const float *b, global float *y, int n) {
    int i = 4 * get_global_id(0);
    if (i + 4 <= n)
        vstore4(vload4(0, a + i) + vload4(0, b + i), 0, y + i);
    else
        for (int j = i; j < min(n, i + 2); j++)
            y[j] = a[j] + b[j];
}
