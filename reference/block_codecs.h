/* GGUF's block formats as inputs: how their bytes are drawn, and what they stand for. */
#pragma once

#include "reference/op.h"

enum { MOST_BLOCK_VALUES = 256 };

typedef struct {
    int values, bytes; /* of a block */
    /* Byte `at` of a block. `shared` is random for the block, and `random` for the byte. */
    unsigned (*draw)(op_pattern pattern, int at, uint64_t shared, uint64_t random);
    /* Gives each value, and the square of what a product may sum for it. That is more than the
     * value's own where kernels sum the stored codes, and take an offset off afterwards. */
    void (*decode)(const uint8_t *block, double *values, double *squares);
} block_codec;

extern const block_codec CODEC_q8_0, CODEC_q4_0, CODEC_q4_K, CODEC_q6_K, CODEC_mxfp4;

/* For an op whose input 0 is the blocks. */
void codec_draw(const block_codec *codec, const op_case *c, const op_stretch *stretch);
void codec_read(const block_codec *codec, const op_case *c, int64_t block, double *values,
                double *squares);
