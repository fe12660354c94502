/* tlbench
op: silu_mul_backward
args: gate, up, dy, n
inplace: {dgate: gate, dup: up}
global: n
local: 64
*/
// It reads up after it has replaced it.
// expect: cause=wrong
kernel void swiglu_backward(global float *gate, global float *up, global const float *dy, int n) {
    int i = get_global_id(0);
    if (i >= n)
        return;
    float g = gate[i], sigmoid = 1 / (1 + exp(-g)), silu = g * sigmoid;
    up[i] = dy[i] * silu;
    gate[i] = dy[i] * up[i] * (silu * (1 - sigmoid) + sigmoid);
}
