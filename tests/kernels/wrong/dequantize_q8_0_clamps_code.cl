/* tlbench
op: dequantize_q8_0
args: x, y, n
global: n
local: 32
*/
// Takes -128 for -127.
// expect: cause=wrong
kernel void dequantize_q8_0(global const char *x, global float *y, int n) {
    int i = get_global_id(0);
    x += i / 32 * 34;
    y[i] = vload_half(0, (global const half *)x) * max((int)x[2 + i % 32], -127);
}
