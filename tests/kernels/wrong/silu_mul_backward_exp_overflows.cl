/* tlbench
op: silu_mul_backward
args: gate, up, dy, n
inplace: {dgate: gate, dup: up}
global: n
local: 64
*/
// The quotient rule gives inf / inf far below 0.
// expect: cause=nan|wrong; pattern=large|outliers|huge
kernel void swiglu_backward(global float *gate, global float *up, global const float *dy, int n) {
    int i = get_global_id(0);
    if (i >= n)
        return;
    float g = gate[i], u = up[i], sigmoid = 1 / (1 + exp(-g)), silu = g * sigmoid;
    up[i] = dy[i] * silu;
    gate[i] = dy[i] * u * (sigmoid + g * exp(-g) / pown(1 + exp(-g), 2));
}
