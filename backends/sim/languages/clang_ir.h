/* LLVM's intermediate text, as clang writes it before it optimises. It is read only as far as the
 * simulator's changes to it need. Pointers may be typed, as in clang 14, or opaque. */
#pragma once

#include "base/numbering.h"
#include "base/text.h"

/* Starts a comment line that the module keeps. */
#define IR_REMARK "; remark: "

typedef enum { IR_OTHER, IR_INTEGER, IR_REAL, IR_POINTER, IR_VECTOR, IR_ARRAY, IR_STRUCT } ir_kind;

typedef struct ir_type {
    ir_kind kind;
    const char *spelling;
    size_t size, align;
    size_t count; /* of elements or fields */
    const struct ir_type *element, **fields;
    int space; /* of a pointer */
    bool has_array;
} ir_type;

/* A value with its type, as in `ptr align 4 %x`. */
typedef struct {
    const ir_type *type;
    const char *value;
    size_t align;            /* 1 unless it says */
    const ir_type *by_value; /* of a struct that is passed through this pointer; else NULL */
} ir_operand;

/* Those that an instruction lacks of the first few are blank. */
enum { IR_LEAST_OPERANDS = 4 };
typedef ARRAY(ir_operand) ir_operands;

static inline size_t ir_alignment(size_t stated) {
    return stated ? stated & -stated : 1;
}

typedef struct {
    const char *name; /* without the @ */
    const char *head; /* its first line */
    string_list body;
    bool is_function, is_defined;
    bool is_builtin; /* from the second text, whose metadata is not kept */
    bool is_used;
} ir_symbol;

/* Starts as {0}. */
typedef struct {
    arena pool;
    string_list settings; /* the lines that go with any module */
    string_list metadata; /* by number; NULL in the gaps */
    numbering type_names, symbol_names;
    string_list types;              /* the lines that define them, in the order of `type_names` */
    ARRAY(const ir_type *) layouts; /* of those that have been read */
    ARRAY(ir_symbol *) symbols;
    const char *remark; /* or NULL */
} ir_module;

/* Adds a text. A definition takes the place of a declaration. */
void ir_read(ir_module *module, const char *code, bool is_builtin);
void ir_free(ir_module *module);
ir_symbol *ir_find(const ir_module *module, const char *name, size_t length); /* or NULL */
/* Marks the symbol and all that it needs as used. */
void ir_use(ir_module *module, ir_symbol *symbol);

/* The length of the name after a % or an @, which may be in quotes. */
size_t ir_name_length(const char *at);
/* The next `mark` outside quotes, or NULL. */
const char *ir_seek(const char *at, char mark);
/* What stands in the brackets that open at `open`. */
const char *ir_inside(arena *pool, const char *open);
/* The pieces between commas outside brackets and quotes, in `pool`. */
string_list ir_split(arena *pool, const char *list);
/* A line without comments, metadata, linkage, and what an optimiser could assume from it.
 * Variables get names that PTX allows. */
const char *ir_plain(ir_module *module, const char *line);
const char *ir_variable_name(ir_module *module, const ir_symbol *variable);
/* The symbol that has this name from ir_variable_name, or NULL. */
const ir_symbol *ir_variable_named(const ir_module *module, const char *name);

/* The number of the node that the line has as `!name`, or -1. */
long ir_attachment(const char *line, const char *name);
/* The items of a tuple, without their types and quotes. None for -1. */
string_list ir_tuple(ir_module *module, long node);
/* The file in which a function is written, or "". */
const char *ir_file_of(ir_module *module, const ir_symbol *function);

/* clang_ir_types.c */

/* Reads the type at `*at`, and moves past it. */
const ir_type *ir_type_read(ir_module *module, const char **at);
/* These take plain text. */
ir_operand ir_operand_read(ir_module *module, const char *at);
ir_operands ir_operands_read(ir_module *module, const char *list);
ir_operands ir_params(ir_module *module, const ir_symbol *function);
const ir_type *ir_result_type(ir_module *module, const ir_symbol *function);
const ir_type *ir_variable_type(ir_module *module, const ir_symbol *variable);
bool ir_is_shared(const ir_symbol *variable);
/* Of the innermost elements of an array; else the type's own. */
size_t ir_element_size(const ir_type *type);
