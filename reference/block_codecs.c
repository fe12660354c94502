#include "reference/block_codecs.h"

#include "reference/blocks.h"

void codec_draw(const block_codec *codec, const op_case *c, const op_stretch *stretch) {
    for (int64_t i = 0; stretch->tensor == 0 && i < stretch->count; i++) {
        int64_t block = (stretch->first + i) / codec->bytes;
        int at = (int)((stretch->first + i) % codec->bytes);
        stretch->values[i] =
            codec->draw(c->pattern, at, op_mix(c->seed, (uint64_t)block), stretch->random[i]);
    }
}

void codec_read(const block_codec *codec, const op_case *c, int64_t block, double *values,
                double *squares) {
    codec->decode((const uint8_t *)c->inputs[0].data + block * codec->bytes, values, squares);
}

/* The f16 bits of a block's scale, which has either sign. */
static unsigned draw_scale(op_pattern pattern, uint64_t random) {
    unsigned sign = random >> 63 ? 0x8000 : 0, fraction = random & 0x3FF;
    unsigned choice = random >> 16 & 0xFFFF;
    switch (pattern) {
    case PATTERN_EXACT: return sign | (14 + choice % 2) << 10; /* a half or 1 */
    case PATTERN_SATURATED: return 15 << 10;
    case PATTERN_POSITIVE: return (8 + choice % 3) << 10 | fraction;
    case PATTERN_TINY: return sign | choice % 2 << 10 | fraction; /* half are subnormal */
    case PATTERN_LARGE: return sign | (20 + choice % 11) << 10 | fraction;
    case PATTERN_ZEROS: return choice % 2 ? sign : sign | 9 << 10 | fraction;
    default: return sign | (7 + choice % 4) << 10 | fraction;
    }
}

static unsigned draw_scale_byte(op_pattern pattern, int at, uint64_t shared) {
    return draw_scale(pattern, shared) >> 8 * at & 0xFF;
}

static double square(double value) {
    return value * value;
}

/* q8_0 and q4_0 */

static unsigned draw_q8_0(op_pattern pattern, int at, uint64_t shared, uint64_t random) {
    unsigned byte = random >> 56;
    if (at < SCALE_BYTES)
        return draw_scale_byte(pattern, at, shared);
    return pattern == PATTERN_SATURATED ? 0x7F : pattern == PATTERN_POSITIVE ? byte & 0x7F : byte;
}

static unsigned draw_q4_0(op_pattern pattern, int at, uint64_t shared, uint64_t random) {
    unsigned byte = random >> 56;
    if (at < SCALE_BYTES)
        return draw_scale_byte(pattern, at, shared);
    return pattern == PATTERN_SATURATED ? 0xFF : pattern == PATTERN_POSITIVE ? byte | 0x88 : byte;
}

static void decode_q8_0(const uint8_t *block, double *values, double *squares) {
    double scale = block_scale(block);
    for (int j = 0; j < BLOCK; j++) {
        values[j] = scale * block_code(Q8_0, block, j);
        squares[j] = square(values[j]);
    }
}

static void decode_q4_0(const uint8_t *block, double *values, double *squares) {
    double scale = block_scale(block);
    for (int j = 0; j < BLOCK; j++) {
        values[j] = scale * block_code(Q4_0, block, j);
        squares[j] = square(values[j]) + square(4 * scale);
    }
}

const block_codec CODEC_q8_0 = {BLOCK, Q8_0, draw_q8_0, decode_q8_0};
const block_codec CODEC_q4_0 = {BLOCK, Q4_0, draw_q4_0, decode_q4_0};

/* q4_K: the f16 factors of the scales and of the minimums; a scale and a minimum of 6 bits for each
 * 32 values; then the codes, with values j and j + 32 of each 64 in one byte. */

enum { Q4_K_SIXES = 4, Q4_K_CODES = 16 };

static unsigned draw_q4_k(op_pattern pattern, int at, uint64_t shared, uint64_t random) {
    if (at >= Q4_K_SIXES)
        return random >> 56;
    if (at < SCALE_BYTES)
        return draw_scale_byte(pattern, at, shared);
    /* A minimum is subtracted, so a negative one keeps the values positive. */
    unsigned sign = pattern == PATTERN_POSITIVE && at == Q4_K_SIXES - 1 ? 0x80 : 0;
    return sign | draw_scale_byte(pattern, at - SCALE_BYTES, op_mix(shared, 0));
}

/* `which` is 0 for the scale of a part, and 1 for its minimum. */
static int six_bits(const uint8_t *sixes, int part, int which) {
    if (part < 4)
        return sixes[4 * which + part] & 63;
    return (sixes[4 + part] >> 4 * which & 15) | sixes[4 * which + part - 4] >> 6 << 4;
}

static void decode_q4_k(const uint8_t *block, double *values, double *squares) {
    for (int part = 0; part < 8; part++) {
        double scale = block_scale(block) * six_bits(block + Q4_K_SIXES, part, 0);
        double minimum = block_scale(block + SCALE_BYTES) * six_bits(block + Q4_K_SIXES, part, 1);
        for (int j = 0; j < 32; j++) {
            double rise = scale * (block[Q4_K_CODES + part / 2 * 32 + j] >> part % 2 * 4 & 15);
            *values++ = rise - minimum;
            *squares++ = square(rise) + square(minimum);
        }
    }
}

const block_codec CODEC_q4_K = {256, 144, draw_q4_k, decode_q4_k};

/* q6_K: the codes' low four bits, and their high two; a signed byte that scales each 16 values;
 * then the f16 factor of those. Codes are offset by 32. */

enum { Q6_K_HIGH = 128, Q6_K_SCALES = 192, Q6_K_FACTOR = 208 };

static unsigned draw_q6_k(op_pattern pattern, int at, uint64_t shared, uint64_t random) {
    unsigned byte = random >> 56;
    bool is_scale = at >= Q6_K_SCALES;
    if (at >= Q6_K_FACTOR)
        return draw_scale_byte(pattern, at - Q6_K_FACTOR, shared);
    switch (pattern) {
    case PATTERN_SATURATED: return is_scale ? 0x80 : 0; /* -128 times -32 */
    case PATTERN_POSITIVE: return is_scale ? byte & 0x7F : at >= Q6_K_HIGH ? byte | 0xAA : byte;
    case PATTERN_EXACT: return is_scale ? (byte % 16 - 8) & 0xFF : byte;
    default: return byte;
    }
}

static void decode_q6_k(const uint8_t *block, double *values, double *squares) {
    double factor = block_scale(block + Q6_K_FACTOR);
    for (int j = 0; j < 256; j++) {
        int low = block[j / 128 * 64 + j % 64] >> j % 128 / 64 * 4 & 15;
        int high = block[Q6_K_HIGH + j / 128 * 32 + j % 32] >> j % 128 / 32 * 2 & 3;
        double scale = factor * ((block[Q6_K_SCALES + j / 16] ^ 128) - 128);
        values[j] = scale * (16 * high + low - 32);
        squares[j] = square(values[j]) + square(16 * scale);
    }
}

const block_codec CODEC_q6_K = {256, 210, draw_q6_k, decode_q6_k};

/* mxfp4: an e8m0 scale, then 16 bytes with values j and j + 16 as f4e2m1. */

/* Every value stays a normal f32, even while a kernel holds it doubled. ggml gives a block of zeros
 * the exponent 0. */
static unsigned draw_exponent(op_pattern pattern, uint64_t random) {
    unsigned choice = random >> 16 & 0xFFFF;
    switch (pattern) {
    case PATTERN_EXACT: return 127 + choice % 2;
    case PATTERN_SATURATED: return 127;
    case PATTERN_TINY: return 96 + choice % 18; /* subnormal in f16, or less */
    case PATTERN_LARGE: return 2 + choice % 250;
    case PATTERN_ZEROS: return choice % 2 ? 0 : 121;
    default: return 119 + choice % 6;
    }
}

static unsigned draw_mxfp4(op_pattern pattern, int at, uint64_t shared, uint64_t random) {
    unsigned byte = random >> 56, exponent = draw_exponent(pattern, shared);
    if (at == 0)
        return exponent;
    if (exponent == 0)
        return byte & 0x88;
    return pattern == PATTERN_SATURATED ? 0x77 : pattern == PATTERN_POSITIVE ? byte & 0x77 : byte;
}

/* As in ggml, the exponent 255 is no NaN. */
static void decode_mxfp4(const uint8_t *block, double *values, double *squares) {
    static const double SIZES[] = {0, 0.5, 1, 1.5, 2, 3, 4, 6};
    double scale = ldexp(1, block[0] - 127);
    for (int j = 0; j < BLOCK; j++) {
        int code = block[1 + j % 16] >> j / 16 * 4 & 15;
        values[j] = (code & 8 ? -scale : scale) * SIZES[code & 7];
        squares[j] = square(values[j]);
    }
}

const block_codec CODEC_mxfp4 = {BLOCK, 17, draw_mxfp4, decode_mxfp4};
