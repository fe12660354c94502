/* GGUF's blocks of 32 values: an f16 scale, then 32 signed bytes (q8_0, BITS 8) or 16 bytes that
 * hold values i and i + 16 as nibbles, offset by 8 (q4_0, BITS 4). Blocks align to two bytes. */
#pragma once

#include "grid.inc"
#include "vectors.inc"

#define BLOCK_BYTES (2 + 4 * BITS)
#define SCALE_OF(b, block) f16_from_bits(load_u16(b, (block) * BLOCK_BYTES))

/* The byte that holds value i of a block, and what that byte says of it. */
int byte_of(int block, int i) { return block * BLOCK_BYTES + 2 + i % (4 * BITS); }
float decode(uint byte, int i) {
#if BITS == 8
    return float(int((byte & 255u) ^ 128u) - 128);
#else
    return float(int((byte >> (i / 16 * 4)) & 15u) - 8);
#endif
}

/* Values i to i + 3, unscaled. */
float4 decode_quad(uint low, uint high, int i) {
    return float4(decode(low, i), decode(low >> 8, i), decode(high, i), decode(high >> 8, i));
}
#define CODES_OF(b, block, i) \
    decode_quad(load_u16(b, byte_of(block, i)), load_u16(b, byte_of(block, i) + 2), i)

/* A block's scale comes from its first value of the largest size. */
float leader_of(float first, float second) { return fabs(second) > fabs(first) ? second : first; }

#if BITS == 8
float scale_for(float leader) { return exact_div(fabs(leader), 127.0f); }
uint encode(float scaled) { return uint(int(round(scaled))) & 255u; }
#define ENCODE_BYTE(b, at, inverse) encode(load(b, at) * inverse)
#else
/* Through the bits, for a block of zeros has the scale -0, which a compiler may take for 0. */
float scale_for(float leader) { return float_from_bits(float_bits(leader * 0.125f) ^ 0x80000000u); }
uint encode(float scaled) { return uint(clamp(int(scaled + 8.5f), 0, 15)); }
#define ENCODE_BYTE(b, at, inverse) \
    (encode(load(b, at) * inverse) | (encode(load(b, at + 16) * inverse) << 4))
#endif

float inverse_of(float scale) { return scale != 0.0f ? exact_div(1.0f, scale) : 0.0f; }
