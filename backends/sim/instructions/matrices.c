/* mma and wmma.mma. The products are summed exactly, where a card may cut off a few bits. */
#include "backends/sim/arithmetic/operations.h"
#include "backends/sim/instructions/fragments.h"
#include "backends/sim/machine/knowledge.h"

#include <string.h>

/* `type` is that of the results, `source_type` A's, `other_type` B's, and `operation` C's. */
static void find_fragments(const instruction *in, fragment out[4]) {
    out[0] = fragment_of(in->shape, FRAGMENT_SUMS, in->type);
    out[1] = fragment_of(in->shape, FRAGMENT_A, in->source_type);
    out[2] = fragment_of(in->shape, FRAGMENT_B, in->other_type);
    out[3] = fragment_of(in->shape, FRAGMENT_SUMS, in->operation);
}

static bool multiply(bank *b, const instruction *in, uint32_t lanes) {
    product p;
    fragment parts[4];
    if (!warp_is_whole(b, in, lanes))
        return false;
    find_fragments(in, parts);
    product_start(&p, in->shape);
    const operand *next = in->sources;
    for (int i = 1; i < 4; next += fragment_registers(&parts[i++]))
        product_read(&p, b, in, &parts[i], next);
    product_finish(&p, b, in, parts);
    lanes_meet(b->of, lanes);
    return true;
}

static void decode_multiply(builder *b) {
    instruction terms = {.type = take_type(b)};
    terms.source_type = take_type(b);
    terms.other_type = take_type(b);
    terms.operation = take_type(b);
    if (!terms.other_type) { /* wmma leaves f16 unsaid */
        terms.operation = terms.source_type;
        terms.source_type = terms.other_type = TYPE_F16;
    }
    while (take_one_of(b, WORDS("row", "col", "rn")) >= 0) {
    }
    b->is_lacking |= !take_shape(b, terms.shape);
    fragment parts[4];
    operand_list results = {0}, sources = {0};
    find_fragments(&terms, parts);
    for (size_t i = 0; i < 4; i++)
        append_fragment(b, i, &parts[i], !i, i ? &sources : &results);
    instruction *in = emit_whole_warp(b, multiply, &results, &sources);
    in->type = terms.type, in->source_type = terms.source_type, in->other_type = terms.other_type;
    in->operation = terms.operation;
    in->flags = take(b, "satfinite") ? FLAG_SATURATES : 0;
    memcpy(in->shape, terms.shape, sizeof(in->shape));
}

const opcode_row MATRIX_OPCODES[] = {{"mma", decode_multiply}, {"wmma.mma", decode_multiply}, {0}};
