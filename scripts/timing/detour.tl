/* tlbench
op: add
args: a, b, y, n, STEPS
global: n
local: 256
let: {STEPS: 1000}
*/
// An add whose time is in proportion to STEPS, for planting slowdowns of a known size. The detour
// converges to 2, so it never changes the result.
kernel void add(in float a[], in float b[], out float y[], int n, int steps) {
    int i = global_id(0);
    if (i >= n)
        return;
    float x = load(a, i), detour = x;
    for (int step = 0; step < steps; step++)
        detour = fma(detour, 0.5f, 1.0f);
    store(y, i, detour > 100.0f ? 0.0f : x + load(b, i));
}
