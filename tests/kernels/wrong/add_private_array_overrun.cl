/* tlbench
op: add
args: a, b, y, n
global: cdiv(n, 4)
local: 64
backend: sim
*/
// The helper clears one element too many of a private array.
// expect: cause=bounds; reason~cl:12\b; reason~sums
void clear(float *values, int last) {
    for (int i = 0; i <= last; i++)
        values[i] = 0;
}

kernel void add(global const float *a, global const float *b, global float *y, int n) {
    int first = get_global_id(0) * 4;
    float sums[4];
    clear(sums, 4);
    for (int i = 0; i < 4 && first + i < n; i++)
        y[first + i] = sums[i] + a[first + i] + b[first + i];
}
