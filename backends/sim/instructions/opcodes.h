/* Each file of this folder has one family of instructions: how they are read, and what they do. */
#pragma once

#include "backends/sim/program/operands.h"

typedef struct {
    const char *name; /* an opcode's first words; the longest that fits wins. NULL ends a table */
    /* Emits the builder's statement, or sets its `is_lacking`. */
    void (*decode)(builder *b);
} opcode_row;

extern const opcode_row ARITHMETIC_OPCODES[], BIT_OPCODES[], COMPARISON_OPCODES[],
    CONVERSION_OPCODES[], MOVE_OPCODES[], ACCESS_OPCODES[], ATOMIC_OPCODES[], CONTROL_OPCODES[],
    WARP_OPCODES[], SUBGROUP_OPCODES[], COPY_OPCODES[], GROUP_COPY_OPCODES[],
    MEMORY_BARRIER_OPCODES[], BULK_OPCODES[], MATRIX_OPCODES[], MATRIX_MOVE_OPCODES[],
    WARPGROUP_OPCODES[], SIMD_GROUP_OPCODES[];

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static inline bool is_opcode(const builder *b, const char *name) {
    return string_equal(b->name, name);
}

/* For operations whose name has only the kind of an integer: "u32" for .b32 too. */
static inline const char *integer_name(value_type type) {
    return TYPES[integer_type(TYPES[type].bits, type_is_signed(type))].name;
}

/* "f32", "f64", or "ftz" for an f32 whose subnormal numbers count as 0. */
static inline const char *take_real_name(builder *b, value_type type) {
    return take(b, "ftz") && type == TYPE_F32 ? "ftz" : TYPES[type].name;
}

static inline instruction *emit_on_bank(builder *b, bank_function *run, const operand *results,
                                        size_t result_count, const operand *sources,
                                        size_t source_count) {
    instruction *in = emit(b, RUN_ON_BANK, results, result_count, sources, source_count);
    in->on_bank = run;
    return in;
}

static inline instruction *emit_on_subgroup(builder *b, subgroup_function *run,
                                            const operand *results, size_t result_count,
                                            const operand *sources, size_t source_count) {
    instruction *in = emit(b, RUN_ON_SUBGROUP, results, result_count, sources, source_count);
    in->on_subgroup = run;
    return in;
}

/* For what changes only speed. */
static inline void decode_nothing(builder *b) {
    b->word_count = 0;
}

static inline void take_cache_hints(builder *b) {
    while (take_prefixed(b, "L1::") || take_prefixed(b, "L2::")) {
    }
}

/* An address as one value, with its offset added. */
static inline operand whole_address_at(builder *b, size_t position) {
    address_operand address = address_at(b, position);
    int bits = address.base.bits;
    if (!address.offset)
        return address.base;
    return COMPUTED(b, bits, OPERANDS(address.base, constant(b, (uint64_t)address.offset, bits)),
                    "add_%d", bits);
}
