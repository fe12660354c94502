/* A PTX module as it is written. Nothing here knows what an instruction does. */
#pragma once

#include "backends/sim/ptx/types.h"
#include "base/number_map.h"
#include "base/text.h"

typedef struct ptx_variable ptx_variable;

typedef enum {
    WRITTEN_NAME,    /* with `bits` added to it */
    WRITTEN_INTEGER, /* in `bits` */
    WRITTEN_F32,     /* likewise */
    WRITTEN_F64,
    WRITTEN_STRING,
    WRITTEN_LIST,    /* in braces; the results and arguments of a call; or two results, as a|b */
    WRITTEN_ADDRESS, /* its items are in brackets */
} operand_form;

typedef struct ptx_operand {
    operand_form form;
    bool is_negated;
    int byte; /* of an initialiser that takes one byte of an address, from 1; else 0 */
    const char *name;
    const ptx_variable *variable; /* that the name means, unless it is a label or is built in */
    uint32_t number;              /* of a register, within its function */
    uint64_t bits;
    const struct ptx_operand *items;
    size_t count;
} ptx_operand;

struct ptx_variable {
    const char *name;
    state_space space;
    value_type type;
    size_t bytes, align; /* 0 bytes: the dynamic shared memory */
    uint32_t range;      /* of %r<range>; 0 for a single register */
    /* Within its function: of its first register, or else its own among the other variables. */
    uint32_t number;
    ptx_operand initial; /* a list, which may be empty */
};

typedef struct {
    uint32_t file, line, column;
} ptx_position;

typedef enum {
    STATEMENT_INSTRUCTION,
    STATEMENT_LABEL,
    STATEMENT_VARIABLE,
    STATEMENT_OPEN,
    STATEMENT_CLOSE,
    STATEMENT_POSITION,
    STATEMENT_TARGETS, /* a table of labels, which follows its own label */
} statement_kind;

typedef struct {
    statement_kind kind;
    uint32_t scope, line; /* the line of the PTX itself */
    uint32_t label;       /* its number within the function */
    const char *opcode;   /* with its modifiers */
    const ptx_operand *guard, *operands;
    size_t operand_count;
    const ptx_variable *variable;
    ptx_position position, inlined_at; /* the file is 0 if it was not inlined */
} ptx_statement;

typedef ARRAY(const ptx_variable *) variable_list;

typedef struct {
    const char *name;
    bool is_entry, has_body;
    variable_list results, params;
    uint32_t cluster[3]; /* zeros unless it asks for one */
    ARRAY(ptx_statement) statements;
    ARRAY(uint32_t) outer_scopes; /* of each scope; the function's own is 0 */
    ARRAY(uint32_t) labels;       /* the statement of each */
    uint32_t register_count, variable_count;
} ptx_function;

/* What the source calls an array, or a variable at `offset` in a function's frame. */
typedef struct {
    const char *symbol, *name;
    bool is_in_frame;
    size_t offset, bytes, element_bytes;
    array_shape shape;
} source_variable;

/* A pointer to rows, or a reference to an array, that a function keeps in one place. */
typedef struct {
    source_variable rows; /* unless it is in a frame, its symbol is the function's */
    const char *held_in;  /* the register, or NULL */
} row_pointer;

typedef struct {
    uint32_t number;
    const char *name;
} ptx_file;

typedef struct {
    arena pool;
    int version; /* 850 for 8.5 */
    int lanes;   /* of a subgroup, if it asks for fewer than the device has; else 0 */
    bool is_debug_build;
    ARRAY(ptx_function *) functions;
    string_list pointed_to; /* the functions whose addresses are taken */
    ARRAY(ptx_file) files;
    ARRAY(uint32_t) library_files;
    ARRAY(source_variable) source_variables;
    ARRAY(row_pointer) row_pointers;
    number_map subscripts; /* see ptx_subscripts_on_line */
    number_map names;      /* to the labels, variables and functions; see names.c */
} ptx_module;

/* What it cannot read is ERROR_UNSUPPORTED. Free the module in any case. */
bool ptx_parse(const char *ptx, ptx_module *module, tl_error *err);
void ptx_module_free(ptx_module *module);
/* The function that has a body, or else the declaration, or NULL. */
const ptx_function *ptx_find_function(const ptx_module *module, const char *name);
/* A number that stands for a function's address; 0 unless that is taken somewhere. */
uint64_t ptx_function_address(const ptx_module *module, const char *name);
/* The least number of subscripts with which the line uses the array; 0 if it may do more with it.
 */
uint64_t ptx_subscripts_on_line(const ptx_module *module, ptx_position line, const char *array);
/* The label that a statement in `scope` means by this name. */
bool ptx_find_label(const ptx_module *module, const ptx_function *function, uint32_t scope,
                    const char *name, uint32_t *label);
