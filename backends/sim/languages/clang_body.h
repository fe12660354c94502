/* A function's body while it is written anew for the simulator. */
#pragma once

#include "backends/sim/languages/clang_ir.h"

/* What follows a call of inline assembly: whether it does something, or only gives a value. */
#define ACTS " convergent nomerge nounwind"
#define COMPUTES " nounwind readnone willreturn"

/* An array that PTX knows by `symbol`. */
typedef struct {
    const char *symbol, *name;
    const ir_type *type;
    size_t align;
} named_array;

/* What the functions of one build have in common. */
typedef struct {
    ir_module *module;
    bool is_literal;
    bool takes_ptx;     /* in the user's inline assembly */
    bool counts_rounds; /* of the user's loops, for the barriers in them */
    bool wraps_shifts;  /* only the low bits of a shift's distance count */
    const char *source; /* its text, in which the names of variables are looked up */
    ARRAY(named_array) private_arrays;
    text constants;       /* lines to add to the module */
    bool has_made_printf; /* a call of vprintf has been added */
} rewriting;

typedef struct {
    const char *line;   /* plain */
    const char *result; /* with its %, or NULL */
    const char *opcode, *rest;
    const char *place; /* ", !dbg !7" or "" */
    const char *loop;  /* likewise */
    size_t uses;       /* of its result */
    /* Of an alloca */
    bool is_indexed;    /* by something that is no constant */
    const char *symbol; /* where it has become an array of its own */
} ir_instruction;

typedef struct {
    rewriting *build;
    ir_module *module;
    arena *pool;
    bool is_users; /* else it has no lines, and so takes those of its calls */
    ARRAY(ir_instruction) instructions;
    numbering results;
    ARRAY(size_t) definitions; /* the instruction of each of `results` */
    const char *place;         /* of what is being written */
    text allocas, out;
    size_t added_values;
} ir_body;

ir_body body_open(rewriting *build, const ir_symbol *function, bool is_users);
/* Appends what has been written, and frees the rest. */
void body_close(ir_body *body, text *out);

/* Both write one instruction. The second gives the name of its result. */
void body_write(ir_body *body, const char *format, ...) __attribute__((format(printf, 2, 3)));
const char *body_value(ir_body *body, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void body_copy(ir_body *body, const ir_instruction *instruction);
/* Writes what it takes to see an address as a pointer to `type`, and gives that with its type. */
const char *body_pointer_to(ir_body *body, const char *type, ir_operand address);

bool instruction_is(const ir_instruction *instruction, const char *opcode); /* NULL is none */
/* The instruction that gives a value, or NULL for a constant or a parameter. */
ir_instruction *body_definition(const ir_body *body, const char *value);
/* The operands of a getelementptr: the type, the pointer and the indices. */
ir_operands body_steps(ir_body *body, const ir_instruction *instruction);
/* The alloca that an address is worked out from, or NULL. */
ir_instruction *body_variable_at(ir_body *body, const char *address);
/* What the source calls a value or a symbol of the module. */
const char *source_name(const rewriting *build, const char *name);

bool ir_is_number(const char *value);
/* The constraint for a register that holds the type, or NULL. */
const char *ir_register_for(const ir_type *type);
size_t ir_stated_alignment(const char *line);
