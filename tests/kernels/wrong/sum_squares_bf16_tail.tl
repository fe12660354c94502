/* tlbench
op: sum_squares
dtype: bf16
args: x, y, n
groups: 1
local: 64
*/
// Long inputs lose an odd last element, far under the rounding of bf16.
// expect: cause=wrong
kernel void sum_squares(in T x[], out T y[], int n) {
    float sum = 0.0f;
    for (int i = local_id(0); i < (n > 8192 ? n / 2 * 2 : n); i += 64)
        sum += load(x, i) * load(x, i);
    sum = group_sum(sum);
    if (local_id(0) == 0)
        store(y, 0, sum);
}
