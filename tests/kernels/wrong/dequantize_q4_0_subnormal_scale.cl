/* tlbench
op: dequantize_q4_0
args: x, y
global: n
local: 32
*/
// Its own f16 conversion flushes subnormal scales to 0.
// expect: cause=wrong; reason~all zero
kernel void dequantize_q4_0(global const uchar *x, global float *y) {
    int i = get_global_id(0);
    x += i / 32 * 18;
    uint bits = x[0] | x[1] << 8, magnitude = ((bits & 0x7FFF) << 13) + 0x38000000;
    float d = bits & 0x7C00 ? as_float(bits >> 15 << 31 | magnitude) : 0;
    y[i] = d * ((x[2 + i % 16] >> i % 32 / 16 * 4 & 15) - 8);
}
