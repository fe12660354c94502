/* GGUF's blocks of 32 values: an f16 scale, then codes. q8_0 has 32 signed bytes; q4_0 has 16 bytes
 * that hold values j and j + 16, plus 8, in their low and high halves. */
#pragma once

#include "reference/rounding.h"

enum { BLOCK = 32, SCALE_BYTES = 2 };

/* A format is named by the bytes of its block. */
typedef enum { Q8_0 = 34, Q4_0 = 18 } block_format;

static inline double block_scale(const uint8_t *block) {
    int exponent = block[1] >> 2 & 31, fraction = (block[1] & 3) << 8 | block[0];
    double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                  : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                 : ldexp(fraction, -24);
    return block[1] & 0x80 ? -size : size;
}

/* The multiple of the scale that value `j` is. */
static inline int block_code(block_format format, const uint8_t *block, int j) {
    const uint8_t *codes = block + SCALE_BYTES;
    if (format == Q8_0)
        return codes[j] < 128 ? codes[j] : codes[j] - 256;
    return (j < BLOCK / 2 ? codes[j] & 15 : codes[j - BLOCK / 2] >> 4) - 8;
}
