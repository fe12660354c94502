/* tlbench
op: ../ops/segment_argmax.c
args: x, starts, at, segments
global: segments
local: 8
*/
// The last segment runs on into the unused elements.
// expect: cause=wrong; reason~x holds poison
kernel void argmax(global const float *x, global const int *starts, global int *at, int segments) {
    int s = get_global_id(0), best = -1;
    if (s >= segments)
        return;
    for (int i = starts[s]; i < starts[s + 1] + (s == segments - 1 && best >= 0); i++)
        best = best < 0 || x[i] >= x[best] ? i : best;
    at[s] = best;
}
