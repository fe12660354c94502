/* tlbench
op: ../ops/segment_argmax.c
args: x, starts, at, segments
global: segments
local: 8
*/
// An empty segment gets the index at which it starts.
// expect: cause=wrong; reason~verify.. rejects
kernel void argmax(global const float *x, global const int *starts, global int *at, int segments) {
    int s = get_global_id(0), best = -1;
    if (s >= segments)
        return;
    for (int i = starts[s]; i < starts[s + 1]; i++)
        best = best < 0 || x[i] >= x[best] ? i : best;
    at[s] = best < 0 ? starts[s] : best;
}
