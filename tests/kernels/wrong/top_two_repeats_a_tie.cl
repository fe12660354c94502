/* tlbench
op: ../ops/top_two.py
args: x, ids, weights, rows, experts
global: rows
local: 8
*/
// Of two equal leaders, it gives the same one twice.
// expect: cause=wrong; reason~ids: verify.. rejects
kernel void route(global const float *x, global int *ids, global float *weights, int rows, int n) {
    int row = get_global_id(0), first = 0, second = -1;
    if (row >= rows)
        return;
    x += row * n;
    for (int i = 1; i < n; i++)
        first = x[i] >= x[first] ? i : first;
    for (int i = 0; i < n; i++)
        second = i != first && (second < 0 || x[i] >= x[second]) ? i : second;
    float ratio = exp(x[second] - x[first]);
    ids[2 * row] = first, ids[2 * row + 1] = ratio == 1 ? first : second;
    weights[2 * row] = 1 / (1 + ratio), weights[2 * row + 1] = ratio / (1 + ratio);
}
