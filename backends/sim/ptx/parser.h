/* What the files that read a module have in common. */
#pragma once

#include "backends/sim/ptx/debug_info.h"

enum { MOST_REGISTERS = 1 << 22 };

typedef enum { NAME_OF_FUNCTION, NAME_OF_VARIABLE, NAME_OF_RANGE, NAME_OF_LABEL } name_kind;

typedef struct {
    scanner in;
    ptx_module *module;
    ptx_function *function; /* NULL outside any */
    uint32_t scope;
    debug_sections debug;
} parser;

static inline void add_statement(parser *p, ptx_statement statement) {
    statement.scope = p->scope;
    statement.line = statement.line ? statement.line : p->in.line;
    ARRAY_PUSH(&p->function->statements, statement);
}

/* names.c */

void parser_define(parser *p, name_kind kind, const char *name, uint64_t meaning);
/* Ties each name in the operand to its variable, if it has one. */
void parser_resolve(const parser *p, const ptx_operand *operand);
void parser_note_addresses(ptx_module *module, const ptx_operand *value);

/* variables.c */

bool parser_at_space(const scanner *in);
/* A whole declaration, with its semicolon. */
void parser_read_variables(parser *p);
/* A list in parentheses, if one comes next. */
void parser_read_params(parser *p, variable_list *params);

/* pragmas.c */

void parser_read_pragma(parser *p);
