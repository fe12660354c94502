/* tlbench
op: sum_squares
args: x, y, n
global: cdiv(n, 16)
local: 8
zero: y
*/
// Threads add to a cleared output in any order.
kernel void sum_squares(global const float *x, global volatile uint *y, int n) {
    float sum = 0;
    for (int i = 16 * get_global_id(0); i < min(16 * (int)get_global_id(0) + 16, n); i++)
        sum += x[i] * x[i];
    uint old;
    do
        old = *y;
    while (atomic_cmpxchg(y, old, as_uint(as_float(old) + sum)) != old);
}
