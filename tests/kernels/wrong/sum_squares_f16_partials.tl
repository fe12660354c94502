/* tlbench
op: sum_squares
dtype: f16
args: x, y, n
groups: 1
local: 64
*/
// Each thread keeps its sum in f16.
// expect: cause=wrong
kernel void sum_squares(in T x[], out T y[], int n) {
    float sum = 0.0f;
    for (int i = local_id(0); i < n; i += 64)
        sum = f16_from_bits(f16_bits(sum + load(x, i) * load(x, i)));
    sum = group_sum(sum);
    if (local_id(0) == 0)
        store(y, 0, sum);
}
