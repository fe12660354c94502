/* The state of a translation from SPIR-V to PTX. Every call is inlined, and every value is a list
 * of scalars.
 *
 * The first failure is kept, and the functions go on with harmless stand-ins, so that only loops
 * need to ask `failed`. No type and no value is ever NULL. */
#pragma once

#include "backends/shared/glsl/spirv.h"
#include "backends/sim/spirv/code.h"

/* Opcodes that are newer than Debian 12's header. */
enum {
    OP_COOPERATIVE_LOAD = 4457,
    OP_COOPERATIVE_STORE,
    OP_COOPERATIVE_MULTIPLY_ADD,
    OP_COOPERATIVE_LENGTH,
    OP_CONSTANT_REPLICATE,
    OP_SPEC_CONSTANT_REPLICATE,
    OP_CONSTRUCT_REPLICATE,
    OP_DOT_2_ADD_32 = 6916,
};

enum { MOST_SCALARS = 1 << 16 }; /* in one value */

typedef enum {
    FORM_VOID,
    FORM_SCALAR,
    FORM_POINTER,
    FORM_STRUCT,
    FORM_VECTOR, /* from here on, forms have elements */
    FORM_MATRIX,
    FORM_ARRAY,
    FORM_RUNTIME_ARRAY,
    FORM_COOPERATIVE, /* whose elements are those that one lane holds */
} type_form;

typedef struct spv_type spv_type;

typedef struct {
    const spv_type *type;
    const char *name;
    uint64_t first_scalar, packed_offset;
    uint32_t offset, matrix_stride;
    bool is_row_major, is_volatile, is_coherent;
} spv_member;

/* Memory without a layout of its own is packed, with each scalar aligned to its size. */
struct spv_type {
    type_form form;
    scalar_type number; /* of all of its scalars, unless it holds a struct */
    const spv_type *element;
    spv_member *members;
    uint64_t length; /* elements or members */
    uint64_t scalars, packed_bytes;
    uint32_t alignment, depth, stride;
    uint32_t storage, pointee; /* of a pointer */
    uint32_t rows, columns, use;
    bool is_block;
};

typedef enum { IN_REGISTERS, IN_LOCAL, IN_SHARED, IN_GLOBAL, IN_CONST } spv_space;

/* An index that is checked when the pointer is used. */
typedef struct spv_index {
    scalar index;
    uint64_t length;
    const char *name;
    const struct spv_index *outer;
} spv_index;

typedef struct {
    const spv_type *type; /* that it points to */
    spv_space space;
    const scalar *registers;
    scalar base;
    uint64_t offset;
    uint64_t alignment; /* of `base` */
    uint32_t matrix_stride, lane_stride;
    bool has_layout, is_row_major, is_volatile;
    bool is_incoherent; /* it is known to point into a buffer that is not declared `coherent` */
    bool is_nonprivate; /* so a barrier or an atomic may make up for that */
    const char *name;
    const spv_index *indices;
} spv_pointer;

typedef struct {
    const spv_type *type;
    scalar *scalars;
    const spv_pointer *pointer; /* in place of the scalars, where more than an address is known */
} spv_value;

typedef struct spv_note {
    spirv_instruction at;
    const struct spv_note *next;
} spv_note;

typedef enum { SET_UNKNOWN, SET_GLSL, SET_IGNORED } instruction_set;

typedef struct {
    spv_type *type;
    spv_value value;
    const spv_note *notes; /* its decorations, and its members' with their names */
    const char *string;
    instruction_set set;

    uint32_t root;                 /* the variable or parameter that a pointer leads into */
    bool needs_memory;             /* an index into it is not constant, or its address is used */
    bool is_mentioned, is_changed; /* by more than its `first_value` */
    uint32_t first_value;          /* the constant that is stored before any other use */
    const char *symbol;            /* of its array in PTX, once that is declared */

    spirv_instruction block, line; /* of a label: itself, and the OpLine before it */
    uint32_t position;             /* of that instruction, counted from 1 */
    uint32_t call;                 /* the inlined call to which the next two belong */
    uint32_t label;
    spv_value incoming; /* of a phi */
    bool is_running;
} spv_entry;

typedef struct {
    const spirv_module *module;
    const device_info *target;
    const char *path;
    const shader_interface *declared; /* with the scalars in the order of their block */
    const shader_interface *shader;   /* and in the order of the parameters */
    arena pool;
    spv_entry *entries;
    ptx_code code;
    uint64_t work;
    uint32_t last_call;
    uint64_t block_bytes; /* of the shared blocks, which lie over each other */
    bool truncates_f16;
    bool failed;
    tl_error *err;
} translator;

static inline spv_entry *entry_of(const translator *t, uint32_t id) {
    return &t->entries[id < t->module->bound ? id : 0];
}

static inline spv_entry *entry_at(const translator *t, spirv_instruction at, uint32_t word) {
    return entry_of(t, spirv_word(at, word));
}

static inline bool is_atomic_op(uint32_t op) {
    return (op >= SpvOpAtomicLoad && op <= SpvOpAtomicXor) || op == SpvOpAtomicFAddEXT ||
           op == SpvOpAtomicFMinEXT || op == SpvOpAtomicFMaxEXT;
}

static inline bool reaches_other_groups(uint64_t scope) {
    return scope != SpvScopeWorkgroup && scope != SpvScopeSubgroup && scope != SpvScopeInvocation;
}

static inline const char *space_name(spv_space space) {
    return (const char *[]){"reg", "local", "shared", "global", "const"}[space];
}

/* values.c */

void spv_damaged(translator *t, const char *what);
void spv_lacks(translator *t, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Counts work towards the limit. False once the translation has failed. */
bool spv_spend(translator *t, uint64_t work);
/* The decoration's instruction, or NULL. */
spirv_instruction spv_decoration(const translator *t, uint32_t id, SpvDecoration wanted);
/* A name that is fit for a pattern and for a string in PTX. */
const char *spv_plain_name(translator *t, const char *name);

const spv_type *spv_type_of(translator *t, uint32_t id);
/* Its scalars are zeros. */
spv_value spv_new_value(translator *t, const spv_type *type);
spv_value spv_new_registers(translator *t, const spv_type *type);
/* Defines the instruction's result, whose scalars are yet to be set. */
spv_value spv_result(translator *t, spirv_instruction at);
/* The value that a word names. A pointer becomes its address. */
spv_value spv_operand(translator *t, spirv_instruction at, uint32_t word);
/* The same register as another type. */
scalar spv_retyped(translator *t, scalar value, scalar_type type);
/* A scalar of a value. A value that has only one gives it for any index. */
scalar spv_get(translator *t, spv_value value, uint64_t index);
void spv_set(translator *t, spv_value value, uint64_t index, scalar to);
/* The number that a word names, which must be a constant. */
uint64_t spv_known(translator *t, spirv_instruction at, uint32_t word);
/* Copies into registers. */
void spv_assign(translator *t, const scalar *registers, const spv_type *type, spv_value from);
scalar spv_address(translator *t, const spv_pointer *pointer);

static inline scalar scalar_at(translator *t, spirv_instruction at, uint32_t word) {
    return spv_get(t, spv_operand(t, at, word), 0);
}

/* Gives one scalar of a result from the same scalar of each operand. */
typedef scalar scalar_rule(translator *t, spirv_instruction at, scalar_type type, const scalar *in);
/* Applies it to the operands from `first_word` on. */
void spv_map(translator *t, spirv_instruction at, uint32_t first_word, scalar_rule *rule);

/* Each of these translates an instruction of its own family, and is false for any other. */

bool spv_type_instruction(translator *t, spirv_instruction at);
bool spv_arithmetic_instruction(translator *t, spirv_instruction at);
bool spv_conversion_instruction(translator *t, spirv_instruction at);
bool spv_composite_instruction(translator *t, spirv_instruction at);
bool spv_product_instruction(translator *t, spirv_instruction at);
bool spv_memory_instruction(translator *t, spirv_instruction at);
bool spv_synchronising_instruction(translator *t, spirv_instruction at);
bool spv_subgroup_instruction(translator *t, spirv_instruction at);
bool spv_cooperative_instruction(translator *t, spirv_instruction at);
/* Of GLSL.std.450 */
bool spv_math_function(translator *t, spirv_instruction at);
bool spv_geometric_function(translator *t, spirv_instruction at);
bool spv_packing_function(translator *t, spirv_instruction at);

/* instruction.c: any of the above. */
void spv_instruction(translator *t, spirv_instruction at);

/* memory.c */

spv_pointer spv_pointer_at(translator *t, spirv_instruction at, uint32_t word);
/* Moves it by `index` times `stride` bytes. */
void spv_advance(translator *t, spv_pointer *pointer, scalar index, uint64_t stride);
void spv_check_indices(translator *t, const spv_pointer *pointer);
/* The pointer in `word`, with what the memory operands in `flags_word` say of the access. */
spv_pointer spv_accessed(translator *t, spirv_instruction at, uint32_t word, uint32_t flags_word);
spv_value spv_load(translator *t, const spv_pointer *from);
void spv_store(translator *t, const spv_pointer *to, spv_value value);

/* Says how each variable is used, once the constants have their values. */
void spv_find_usage(translator *t);
/* A variable of the module or of a function, where its life begins. */
void spv_variable(translator *t, spirv_instruction at);
void spv_declare_parameters(translator *t);
/* The value of a variable that the launch sets: a built-in, or the block of scalars. */
spv_value spv_built_in(translator *t, SpvBuiltIn which, const spv_type *type);
scalar spv_thread_index(translator *t);
/* Inlines the entry and all that it calls. */
void spv_entry_function(translator *t);
