/* A product of quantised rows and a vector. A group spans four rows, which share each value of x. A
 * thread takes eight values of a block from each, in loads of 16 bits: blocks align to no more. */
#include "blocks.inc"
#include "four_totals.inc"
#include "narrow_codes.inc"

/* The code at this place in a word. `bias` is what it is offset by. */
float code_at(uint word, int place, int bias) { return field_at(word, uint((1 << BITS) - 1), place, float(bias)); }

#if BITS == 4
/* The nibbles of four bytes are values i to i + 3, and those 16 later. */
#define CODES(at) codes_times(load_u16(a, at), load_u16(a, at + 2), early, late)
float codes_times(uint low, uint high, float4 early, float4 late) {
    float4 first = float4(code_at(low, 0, 8), code_at(low, 8, 8), code_at(high, 0, 8), code_at(high, 8, 8));
    float4 second = float4(code_at(low, 4, 8), code_at(low, 12, 8), code_at(high, 4, 8), code_at(high, 12, 8));
    return add_dot(add_dot(0.0f, first, early), second, late);
}
#else
#define CODES(at) \
    add_dot(add_dot(0.0f, signed_bytes(load_u16(a, at), load_u16(a, at + 2)), early), \
            signed_bytes(load_u16(a, at + 16), load_u16(a, at + 18)), late)
float4 signed_bytes(uint low, uint high) {
    low ^= 0x8080u;
    high ^= 0x8080u;
    return float4(code_at(low, 0, 128), code_at(low, 8, 128), code_at(high, 0, 128), code_at(high, 8, 128));
}
#endif

#define START(i) ((min(row + i, m - 1) * blocks + block) * BLOCK_BYTES)
#define TERM(i) (f16_from_bits(load_u16(a, START(i))) * CODES(START(i) + 2 + quad))

kernel void matvec(in u8 a[], in float x[], out float y[], int m, int k) {
    shared float4 partial[WG + 16];
    int blocks = k / 32, quad = local_id(0) % 4 * 4;
    for (int row = 4 * group_id(0); row < m; row += 4 * group_count(0)) {
        float4 sums = splat(0.0f);
        for (int block = local_id(0) / 4; block < blocks; block += WG / 4) {
            float4 early = load4(x, 32 * block + quad), late = load4(x, 32 * block + quad + 16);
            sums += float4(TERM(0), TERM(1), TERM(2), TERM(3));
        }
        TOTAL_FOUR(sums, total)
        if (local_id(0) < min(4, m - row))
            store(y, row + local_id(0), total);
    }
}
