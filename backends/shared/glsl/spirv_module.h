/* A SPIR-V module, indexed by id. Any bytes are safe to read: a missing operand is 0, and an
 * unknown id is an entry whose instruction is OpNop. */
#pragma once

#include "backends/backend.h"

/* The numbers of the SPIR-V specification that are needed here. */
enum { SPIRV_MAGIC = 0x07230203, SPIRV_HEADER_WORDS = 5, SPIRV_1_3 = 0x10300, SPIRV_1_4 = 0x10400 };
/* clang-format off */
enum {
    OP_NAME = 5, OP_MEMBER_NAME = 6, OP_LINE = 8, OP_EXT_INST = 12, OP_MEMORY_MODEL = 14,
    OP_ENTRY_POINT = 15, OP_EXECUTION_MODE = 16, OP_CAPABILITY = 17, OP_TYPE_VOID = 19,
    OP_TYPE_BOOL = 20, OP_TYPE_INT = 21, OP_TYPE_FLOAT = 22, OP_TYPE_VECTOR = 23,
    OP_TYPE_MATRIX = 24, OP_TYPE_ARRAY = 28, OP_TYPE_RUNTIME_ARRAY = 29, OP_TYPE_STRUCT = 30,
    OP_TYPE_POINTER = 32, OP_TYPE_FUNCTION = 33, OP_TYPE_FORWARD_POINTER = 39,
    OP_CONSTANT_TRUE = 41, OP_CONSTANT_FALSE = 42, OP_CONSTANT = 43, OP_CONSTANT_COMPOSITE = 44,
    OP_SPEC_CONSTANT_TRUE = 48, OP_SPEC_CONSTANT_FALSE = 49, OP_SPEC_CONSTANT = 50,
    OP_SPEC_CONSTANT_COMPOSITE = 51, OP_SPEC_CONSTANT_OP = 52, OP_FUNCTION = 54,
    OP_FUNCTION_END = 56, OP_FUNCTION_CALL = 57, OP_VARIABLE = 59, OP_LOAD = 61, OP_STORE = 62,
    OP_ACCESS_CHAIN = 65, OP_DECORATE = 71, OP_MEMBER_DECORATE = 72, OP_VECTOR_SHUFFLE = 79,
    OP_COMPOSITE_EXTRACT = 81, OP_COMPOSITE_INSERT = 82, OP_U_CONVERT = 113, OP_S_CONVERT = 114,
    OP_S_NEGATE = 126, OP_I_ADD = 128, OP_I_SUB = 130, OP_I_MUL = 132, OP_U_DIV = 134,
    OP_S_DIV = 135, OP_U_MOD = 137, OP_S_REM = 138, OP_S_MOD = 139, OP_LOGICAL_EQUAL = 164,
    OP_LOGICAL_NOT_EQUAL = 165, OP_LOGICAL_OR = 166, OP_LOGICAL_AND = 167, OP_LOGICAL_NOT = 168,
    OP_SELECT = 169, OP_I_EQUAL = 170, OP_I_NOT_EQUAL = 171, OP_U_GREATER = 172,
    OP_S_GREATER = 173, OP_U_GREATER_EQUAL = 174, OP_S_GREATER_EQUAL = 175, OP_U_LESS = 176,
    OP_S_LESS = 177, OP_U_LESS_EQUAL = 178, OP_S_LESS_EQUAL = 179, OP_SHIFT_RIGHT = 194,
    OP_SHIFT_RIGHT_ARITHMETIC = 195, OP_SHIFT_LEFT = 196, OP_BITWISE_OR = 197,
    OP_BITWISE_XOR = 198, OP_BITWISE_AND = 199, OP_NOT = 200, OP_PHI = 245, OP_LOOP_MERGE = 246,
    OP_SELECTION_MERGE = 247, OP_LABEL = 248, OP_BRANCH = 249, OP_BRANCH_CONDITIONAL = 250,
    OP_SWITCH = 251, OP_RETURN = 253, OP_EXECUTION_MODE_ID = 331,
    OP_TYPE_COOPERATIVE_MATRIX = 4456,
};
enum {
    DECORATION_SPEC_ID = 1, DECORATION_BLOCK = 2, DECORATION_BUFFER_BLOCK = 3,
    DECORATION_ROW_MAJOR = 4, DECORATION_ARRAY_STRIDE = 6, DECORATION_MATRIX_STRIDE = 7,
    DECORATION_BUILT_IN = 11, DECORATION_BINDING = 33, DECORATION_SET = 34, DECORATION_OFFSET = 35,
};
enum {
    STORAGE_UNIFORM_CONSTANT = 0, STORAGE_UNIFORM = 2, STORAGE_WORKGROUP = 4,
    STORAGE_PUSH_CONSTANT = 9, STORAGE_BUFFER = 12,
};
enum {
    MODEL_GL_COMPUTE = 5, MODE_LOCAL_SIZE = 17, MODE_LOCAL_SIZE_ID = 38,
    BUILT_IN_WORKGROUP_SIZE = 25,
};
/* clang-format on */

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
    return at[0] & 0xFFFF;
}

static inline uint32_t spirv_length(spirv_instruction at) {
    return at[0] >> 16;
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
