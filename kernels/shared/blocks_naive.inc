/* The naive kernels of both block formats. */
#include "blocks.inc"

kernel void quantize(in float x[], out u8 y[], int n) {
    GRID_LOOP(block, n / 32) {
        float leader = 0.0f;
        for (int i = 0; i < 32; i++)
            leader = leader_of(leader, load(x, 32 * block + i));
        float scale = scale_for(leader), inverse = inverse_of(scale);
        store_u16(y, block * BLOCK_BYTES, f16_bits(scale));
        for (int i = 0; i < 4 * BITS; i++)
            store(y, byte_of(block, i), ENCODE_BYTE(x, 32 * block + i, inverse));
    }
}

kernel void dequantize(in u8 x[], out float y[], int n) {
    GRID_LOOP(i, n) {
        uint byte = uint(load(x, byte_of(i / 32, i % 32)));
        store(y, i, SCALE_OF(x, i / 32) * decode(byte, i % 32));
    }
}

kernel void matvec(in u8 a[], in float x[], out float y[], int m, int k) {
    GRID_LOOP(row, m) {
        float total = 0.0f;
        for (int i = 0; i < k; i++) {
            int block = row * (k / 32) + i / 32;
            uint byte = uint(load(a, byte_of(block, i % 32)));
            total += SCALE_OF(a, block) * decode(byte, i % 32) * load(x, i);
        }
        store(y, row, total);
    }
}
