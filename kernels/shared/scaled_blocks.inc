/* GGUF's q4_K, q6_K and mxfp4, whichever of Q4_K, Q6_K and MXFP4 is defined. docs/ops.md has their
 * layouts. VALUE(b, at, i) is value i of the block at byte `at`, and QUAD that and the next three. */
#pragma once

#include "grid.inc"
#include "narrow_codes.inc"

#define BYTE(b, at) uint(load(b, at))
#define HALF(b, at) f16_from_bits(load_u16(b, at))

#if defined(Q4_K)
#define VALUES 256
#define BYTES 144

/* The scales of the parts 2 pair and 2 pair + 1, as two bytes; or their minimums. */
uint six_bit_pair(uint own, uint shared_nibbles, int pair) {
    uint low = own >> (16 * (pair & 1)), rest = shared_nibbles >> (16 * (pair & 1));
    return pair < 2 ? low & 0x3f3fu : (rest & 0x0f0fu) | ((low >> 2) & 0x3030u);
}
float six_bits(uint own, uint shared_nibbles, int part) {
    return field_at(six_bit_pair(own, shared_nibbles, part / 2) >> (8 * (part & 1)), 63u, 0, 0.0f);
}
#define SCALE(b, at, i) (HALF(b, at) * six_bits(load_u32(b, at + 4), load_u32(b, at + 12), i / 32))
#define MINIMUM(b, at, i) \
    (HALF(b, at + 2) * six_bits(load_u32(b, at + 8), load_u32(b, at + 12) >> 4, i / 32))
#define CODES(READ, b, at, i) (READ(b, at + 16 + i / 64 * 32 + i % 32) >> (i / 32 % 2 * 4))
#define VALUE(b, at, i) (SCALE(b, at, i) * float(CODES(BYTE, b, at, i) & 15u) - MINIMUM(b, at, i))
#define QUAD(b, at, i) \
    (SCALE(b, at, i) * byte_fields(CODES(load_u32, b, at, i), 15u, 0, 0.0f) - MINIMUM(b, at, i))

#elif defined(Q6_K)
#define VALUES 256
#define BYTES 210

uint six_bit_codes(uint low, uint high) { return (low & 0x0f0f0f0fu) | (high & 0x03030303u) << 4; }
float signed_byte(uint byte) { return field_at(byte ^ 128u, 255u, 0, 128.0f); }
#define SCALE(b, at, i) (HALF(b, at + 208) * signed_byte(BYTE(b, at + 192 + i / 16)))
#define CODES(READ, b, at, i) \
    six_bit_codes(READ(b, at + i / 128 * 64 + i % 64) >> (i / 64 % 2 * 4), \
                  READ(b, at + 128 + i / 128 * 32 + i % 32) >> (i / 32 % 4 * 2))
#define FOUR_BYTES(b, at) (load_u16(b, at) | load_u16(b, at + 2) << 16)
#define VALUE(b, at, i) (SCALE(b, at, i) * float(int(CODES(BYTE, b, at, i)) - 32))
#define QUAD(b, at, i) (SCALE(b, at, i) * byte_fields(CODES(FOUR_BYTES, b, at, i), 63u, 0, 32.0f))

#else
#define VALUES 32
#define BYTES 17

#define CODE(b, at, i, next) f4e2m1_from_bits(BYTE(b, at + 1 + i % 16 + next) >> (i / 16 * 4))
#define VALUE(b, at, i) (e8m0_from_bits(BYTE(b, at)) * CODE(b, at, i, 0))
#define QUAD(b, at, i) \
    (e8m0_from_bits(BYTE(b, at)) * \
     float4(CODE(b, at, i, 0), CODE(b, at, i, 1), CODE(b, at, i, 2), CODE(b, at, i, 3)))
#endif
