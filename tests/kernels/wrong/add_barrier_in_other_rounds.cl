/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
backend: sim
*/
// Every thread comes to the barrier once, but not in the same round.
// expect: cause=barrier; reason~in round \d of a loop
kernel void add(global const float *a, global const float *b, global float *y, int n) {
    int i = get_global_id(0);
    for (int turn = 0; turn <= min(n, 2); turn++) {
        if (turn != get_local_id(0) / 32)
            continue;
        if (i < n)
            y[i] = a[i] + b[i];
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}
