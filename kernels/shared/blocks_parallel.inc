/* The parallel kernels of both block formats. */
#include "blocks.inc"

kernel void quantize(in float x[], out u8 y[], int n) {
    shared float leaders[WG];
    int thread = local_id(0), lane = thread % 8, blocks = n / 32;
    for (int first = group_id(0) * (WG / 8); first < blocks; first += group_count(0) * (WG / 8)) {
        int block = first + thread / 8;
        float4 v = load4(x, 32 * min(block, blocks - 1) + 4 * lane);
        leaders[thread] = leader_of(leader_of(v.x, v.y), leader_of(v.z, v.w));
        barrier();
        float leader = 0.0f;
        unroll for (int i = 0; i < 8; i++)
            leader = leader_of(leader, leaders[thread - lane + i]);
        float scale = scale_for(leader), inverse = inverse_of(scale);
        if (block < blocks) {
            if (lane == 0)
                store_u16(y, block * BLOCK_BYTES, f16_bits(scale));
            for (int i = 2 * lane; i < 4 * BITS; i += 16) {
                uint low = ENCODE_BYTE(x, 32 * block + i, inverse);
                uint high = ENCODE_BYTE(x, 32 * block + i + 1, inverse);
                store_u16(y, byte_of(block, i), low | (high << 8));
            }
        }
        barrier();
    }
}

kernel void dequantize(in u8 x[], out float y[], int n) {
    GRID_LOOP(quad, n / 4)
        store4(y, 4 * quad, SCALE_OF(x, quad / 8) * CODES_OF(x, quad / 8, quad % 8 * 4));
}

/* A term is values i to i + 3 and i + 16 to i + 19 of a block, which in q4_0 share their bytes. */
#define ROWS m
#define STEPS (k / 8)
#define QUAD_TERMS(block, column, i) (CODES_OF(a, block, i) * load4(x, 32 * (column) + i))
#define BLOCK_TERM(block, column, i) \
    (SCALE_OF(a, block) * \
     sum_lanes(QUAD_TERMS(block, column, i) + QUAD_TERMS(block, column, i + 16)))
#define TERM(row, term) BLOCK_TERM(row * (k / 32) + (term >> 2), term >> 2, 4 * (term & 3))
#define EMIT(row, total) store(y, row, total)

kernel void matvec(in u8 a[], in float x[], out float y[], int m, int k, int lanes) {
#include "row_dots.inc"
}
