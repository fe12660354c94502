/* A SPIR-V module, indexed by id. Any bytes are safe to read: a missing operand is 0, and an
 * unknown id is an entry whose instruction is OpNop. */
#pragma once

#include "backends/backend.h"

#include <spirv/unified1/spirv.h>

enum { SPIRV_HEADER_WORDS = 5, SPIRV_1_3 = 0x10300, SPIRV_1_4 = 0x10400 };
/* SpvOpTypeCooperativeMatrixKHR, which is newer than Debian 12's header. */
enum { SPIRV_OP_TYPE_COOPERATIVE_MATRIX = 4456 };

/* Points at an instruction's first word. */
typedef const uint32_t *spirv_instruction;

typedef struct {
    spirv_instruction definition; /* of types, constants, global variables and functions */
    const char *name;
    uint32_t binding, set, array_stride, spec_id;
    bool has_spec_id, is_block, is_buffer_block;
    bool used;      /* some function mentions it */
    bool has_value; /* a scalar constant, once spirv_specialize has run */
    uint64_t value;
} spirv_id;

typedef struct {
    const uint32_t *words, *end;
    uint32_t version, bound;
    spirv_id *ids;
    uint32_t entry; /* the chosen function */
    const char *entry_name;
    uint32_t workgroup_size; /* the constant that is that built-in, or 0 */
} spirv_module;

#define SPIRV_EACH(at, module)                                                                     \
    for (spirv_instruction at = (module)->words + SPIRV_HEADER_WORDS; at < (module)->end;          \
         at += spirv_length(at))

static inline uint32_t spirv_op(spirv_instruction at) {
    return at[0] & SpvOpCodeMask;
}

static inline uint32_t spirv_length(spirv_instruction at) {
    return at[0] >> SpvWordCountShift;
}

static inline uint32_t spirv_word(spirv_instruction at, uint32_t index) {
    return index < spirv_length(at) ? at[index] : 0;
}

static inline spirv_id *spirv_find(const spirv_module *module, uint32_t id) {
    return &module->ids[id < module->bound ? id : 0];
}

/* The entry of the id in one of an instruction's words. */
static inline spirv_id *spirv_operand(const spirv_module *module, spirv_instruction at,
                                      uint32_t index) {
    return spirv_find(module, spirv_word(at, index));
}

/* The string that starts at a word; "" if it has no end. */
const char *spirv_string(spirv_instruction at, uint32_t index);

/* Copies the bytes into `pool`. `entry` may be NULL where there is one compute entry point. */
bool spirv_parse(arena *pool, const void *bytes, size_t size, const char *entry,
                 spirv_module *module, tl_error *err);
bool spirv_has_loops(const spirv_module *module);
