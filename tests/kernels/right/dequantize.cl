// Two kernels without a header, which dequantize.yaml checks untouched.
typedef struct {
    ushort scale;
    char codes[32];
} block_q8_0;

typedef struct {
    ushort scale;
    uchar codes[16];
} block_q4_0;

kernel void from_q8_0(global const block_q8_0 *x, global float *y) {
    x += get_group_id(0);
    y[get_global_id(0)] = vload_half(0, (global const half *)x) * x->codes[get_local_id(0)];
}

kernel void from_q4_0(global const block_q4_0 *x, global float *y) {
    x += get_group_id(0);
    int i = get_local_id(0);
    float d = vload_half(0, (global const half *)x);
    y[get_global_id(0)] = fma(d, x->codes[i % 16] >> i / 16 * 4 & 15, -8 * d);
}
