/* tlbench
op: silu_mul_backward
args: gate, up, dy, n
inplace: {dgate: gate, dup: up}
global: n
local: 64
*/
// It takes the sigmoid from tanh, which loses the tail below 0.
// expect: cause=wrong
kernel void swiglu_backward(global float *gate, global float *up, global const float *dy, int n) {
    int i = get_global_id(0);
    if (i >= n)
        return;
    float g = gate[i], u = up[i], sigmoid = (1 + tanh(g / 2)) / 2, silu = g * sigmoid;
    up[i] = dy[i] * silu;
    gate[i] = dy[i] * u * (silu * (1 - sigmoid) + sigmoid);
}
