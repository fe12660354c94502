// GGUF's q4_K, q6_K and mxfp4, in the order of their bytes. The headers in ../wrong each define one of
// the faults below.
#define HALF(at) vload_half(0, (global const half *)(at))

#if defined(Q4_K)
#define VALUES 256
#define BYTES 144
// Value i is `rise` less `fall`.
void decode(global const uchar *block, int i, float *rise, float *fall) {
    int part = i / 32;
    global const uchar *six = block + 4 + part;
    int scale = part < 4 ? six[0] & 63 : six[4] & 15 | six[-4] >> 6 << 4;
    int least = part < 4 ? six[4] & 63 : six[4] >> 4 | six[0] >> 6 << 4;
    int code = block[16 + i / 64 * 32 + i % 32] >> part % 2 * 4 & 15;
    float factor = HALF(block), least_factor = HALF(block + 2);
#if defined(MINIMUM_TAKES_SCALE_BITS)
    least = part < 4 ? least : least & 15 | scale & 48;
#elif defined(HALVES_OF_32)
    code = block[16 + part * 16 + i % 16] >> i / 16 % 2 * 4 & 15;
#elif defined(ZERO_FACTOR_IS_EMPTY)
    least = factor == 0 ? 0 : least;
#elif defined(FLUSHES_FACTOR)
    least_factor = fabs(least_factor) < 0x1p-14f ? 0 : least_factor;
#endif
    *rise = factor * scale * code, *fall = least_factor * least;
}
#elif defined(Q6_K)
#define VALUES 256
#define BYTES 210
void decode(global const uchar *block, int i, float *rise, float *fall) {
    int side = i / 128, quarter = i / 32 % 4, place = 2 * quarter;
    int scale = (char)block[192 + i / 16];
    float factor = HALF(block + 208);
#if defined(UNSIGNED_SCALES)
    scale &= 255;
#elif defined(CLAMPS_SCALE)
    scale = max(scale, -127);
#elif defined(HIGH_BITS_BY_NIBBLE)
    place = quarter % 2 * 4 + quarter / 2 * 2;
#elif defined(FLUSHES_FACTOR)
    factor = fabs(factor) < 0x1p-14f ? 0 : factor;
#endif
    int low = block[64 * side + 32 * (quarter % 2) + i % 32] >> quarter / 2 * 4 & 15;
    int high = block[128 + 32 * side + i % 32] >> place & 3;
    *rise = factor * scale * (low | high << 4), *fall = factor * scale * 32;
}
#else
#define VALUES 32
#define BYTES 17
constant float DOUBLED[] = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};
void decode(global const uchar *block, int i, float *rise, float *fall) {
    int code = block[1 + i % 16] >> i / 16 * 4 & 15, exponent = block[0] - 128;
#if defined(NEIGHBOURS_SHARE_A_BYTE)
    code = block[1 + i / 2] >> i % 2 * 4 & 15;
#elif defined(SCALE_IN_F16)
    exponent = exponent < -24 ? -200 : exponent;
#elif defined(FLUSHES_HALF)
    code = code % 8 == 1 ? 0 : code;
#endif
    float scale = ldexp(1.0f, exponent);
#if defined(EXPONENT_UNDERFLOWS)
    scale = as_float(block[0] - 1 << 23);
#endif
    *rise = scale * DOUBLED[code], *fall = 0;
}
#endif

kernel void dequantize(global const uchar *x, global float *y, int n) {
    int i = get_global_id(0);
    if (i >= n)
        return;
    float rise, fall;
    decode(x + i / VALUES * BYTES, i % VALUES, &rise, &fall);
    y[i] = rise - fall;
}

// As in ggml, the offsets of each 16 values are summed apart, and taken off afterwards.
kernel void matvec(global const uchar *a, global const float *x, global float *y, int m, int k) {
    int row = get_global_id(0), blocks = k / VALUES;
    if (row >= m)
        return;
    float total = 0;
#if defined(BLOCKS_IN_PAIRS)
    k = blocks > 16 ? blocks / 2 * 2 * VALUES : k;
#endif
    for (int first = 0; first < k; first += 16) {
        float rises = 0, falls = 0, rise, fall;
        for (int i = first; i < first + 16; i++) {
            decode(a + ((long)row * blocks + i / VALUES) * BYTES, i % VALUES, &rise, &fall);
            rises += rise * x[i], falls += fall * x[i];
        }
#if defined(OFFSET_SUM_IN_F16)
        ushort narrow;
        vstore_half(falls, 0, (half *)&narrow);
        falls = vload_half(0, (half *)&narrow);
#endif
        total += rises - falls;
    }
    y[row] = total;
}
