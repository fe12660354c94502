/* Logic, shifts and fields of bits. */
#include "backends/sim/arithmetic/operations.h"
#include "backends/sim/instructions/opcodes.h"

/* The first `typed` sources have the instruction's type, and any others 32 bits. */
static instruction *emit_bits(builder *b, value_type type, size_t typed, const char *name,
                              const char *suffix) {
    operand sources[MOST_LANEWISE_SOURCES], result = result_at(b, 0, type);
    size_t count = 0;
    for (; count + 1 < b->statement->operand_count && count < MOST_LANEWISE_SOURCES; count++)
        sources[count] = source_at(b, count + 1, count < typed ? type : TYPE_U32);
    return compute(b, result, sources, count, "%s%s%s", name, *suffix ? "_" : "", suffix);
}

static void decode_by_width(builder *b) {
    value_type type = take_type(b);
    emit_bits(b, type, is_opcode(b, "shl") ? 1 : 2, b->name, integer_name(type) + 1);
}

static uint16_t take_clamping(builder *b) {
    return take_one_of(b, WORDS("wrap", "clamp")) == 1 ? FLAG_SATURATES : 0;
}

static void decode_by_type(builder *b) {
    value_type type = take_type(b);
    instruction *in = emit_bits(b, type, 1, b->name, integer_name(type));
    in->operation = take(b, "shiftamt") ? (uint8_t)TYPES[type].bits : 0;
    in->flags = take_clamping(b);
}

static void decode_word(builder *b) {
    int mode = take_one_of(b, WORDS("f4e", "b4e", "rc8", "ecl", "ecr", "rc16"));
    int side = take_one_of(b, WORDS("l", "r"));
    instruction *in = emit_bits(b, take_type(b), 0, b->name,
                                mode >= 0  ? "in_mode"
                                : side < 0 ? ""
                                : side     ? "r"
                                           : "l");
    in->operation = (uint8_t)MAX(mode, 0);
    in->flags = take_clamping(b);
}

/* The table of a mask with an `or`, as (a & b) | c, is common and lets defined bits stay so. */
static void decode_lop3(builder *b) {
    enum { MASK_THEN_SET = 0xea };
    value_type type = take_type(b);
    operand result = result_at(b, 0, type),
            sources[] = {source_at(b, 1, type), source_at(b, 2, type), source_at(b, 3, type)};
    uint8_t table = (uint8_t)written_integer(b, 4);
    if (table == MASK_THEN_SET)
        compute(b, result, OPERANDS(COMPUTED(b, 32, sources, 2, "and_32"), sources[2]), "or_32");
    else
        compute(b, result, sources, 3, "lop3")->operation = table;
}

const opcode_row BIT_OPCODES[] = {{"and", decode_by_width},  {"or", decode_by_width},
                                  {"xor", decode_by_width},  {"not", decode_by_width},
                                  {"cnot", decode_by_width}, {"shl", decode_by_width},
                                  {"popc", decode_by_width}, {"clz", decode_by_width},
                                  {"brev", decode_by_width}, {"bfi", decode_by_width},
                                  {"shr", decode_by_type},   {"bfe", decode_by_type},
                                  {"bfind", decode_by_type}, {"szext", decode_by_type},
                                  {"prmt", decode_word},     {"shf", decode_word},
                                  {"bmsk", decode_word},     {"fns", decode_word},
                                  {"lop3", decode_lop3},     {0}};
