/* Codes of 4 to 8 bits to floats, a word at a time, without the slow conversion from integers. */
#pragma once

#include "squares.inc"

/* A 1 that the compiler cannot see, for these kernels' grids have one dimension. On NVIDIA, masking and
 * setting bits takes two instructions if both values are constants, and otherwise one. */
#define HIDDEN_ONE group_count(2)

/* The bits under `mask` at this place in a word, less `offset`. Under the right exponent they are
 * the last digits of a float. They must lie within the low 23. */
float field_at(uint word, uint mask, int place, float offset) {
    uint exponent = uint(149 + HIDDEN_ONE - place) << 23;
    return float_from_bits((word & (mask << place)) | exponent) - (float(1 << (23 - place)) + offset);
}

/* Such a field from each byte. */
float4 byte_fields(uint word, uint mask, int place, float offset) {
    return float4(field_at(word, mask, place, offset), field_at(word, mask, place + 8, offset),
                  field_at(word >> 16, mask, place, offset),
                  field_at(word >> 16, mask, place + 8, offset));
}

/* The four nibbles of a word's low half. */
float4 low_nibbles(uint word, float offset) {
    return float4(field_at(word, 15u, 0, offset), field_at(word, 15u, 4, offset),
                  field_at(word, 15u, 8, offset), field_at(word, 15u, 12, offset));
}

/* From two f16 in each word, which take turns. */
float4 interleaved_halves(uint even, uint odd) {
    return float4(f16_from_bits(even), f16_from_bits(odd), f16_from_bits(even >> 16),
                  f16_from_bits(odd >> 16));
}

/* A small float's bits, moved into an f16, are its value divided by these. That holds for
 * subnormals too. */
#define E4M3_FACTOR 256.0f
#define E2M1_FACTOR 16384.0f

/* The carry out of a NaN's seven ones completes the f16's exponent. */
float4 e4m3_bytes(uint word) {
    uint sizes = word & 0x7f7f7f7fu;
    sizes |= (sizes + 0x01010101u) & 0x80808080u;
    return interleaved_halves((sizes & 0x00ff00ffu) << 7 | (word & 0x00800080u) << 8,
                              (sizes & 0xff00ff00u) >> 1 | (word & 0x80008000u));
}

/* From the low nibble of each byte. */
float4 e2m1_bytes(uint word) {
    return interleaved_halves((word & 0x00070007u) << 9 | (word & 0x00080008u) << 12,
                              (word & 0x07000700u) << 1 | (word & 0x08000800u) << 4);
}

float dot_of(square a, square b) {
    return add_dot(add_dot(0.0f, a.r0, b.r0), a.r1, b.r1) +
           add_dot(add_dot(0.0f, a.r2, b.r2), a.r3, b.r3);
}
