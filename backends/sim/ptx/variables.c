/* Declarations of registers, arrays and parameters. */
#include "backends/sim/ptx/parser.h"

#include <string.h>

enum { LARGEST_VARIABLE = 1 << 30 };

bool parser_at_space(const scanner *in) {
    char word[24] = "";
    if (in->kind == PTX_DIRECTIVE && in->length < sizeof(word))
        memcpy(word, in->start, in->length);
    return space_named(word) != SPACE_GENERIC;
}

/* Reads ".shared .align 4 .v2 .f32" and the like. What follows .ptr is about the target. */
static ptx_variable read_variable_kind(scanner *in) {
    ptx_variable kind = {.space = space_named(scanner_take(in, PTX_DIRECTIVE)), .bytes = 1};
    for (bool is_about_target = false; in->kind == PTX_DIRECTIVE;) {
        const char *word = scanner_take(in, PTX_DIRECTIVE);
        is_about_target |= string_equal(word, "ptr");
        if (string_equal(word, "align")) {
            uint64_t align = scanner_integer(in);
            kind.align = is_about_target ? kind.align : align;
        } else if (string_equal(word, "attribute")) {
            while (in->kind != PTX_END && !scanner_accept_mark(in, ')'))
                scanner_advance(in);
        } else if (word[0] == 'v' && word[1] && strchr("248", word[1])) {
            kind.bytes = (size_t)(word[1] - '0');
        } else if (type_named(word)) {
            kind.type = type_named(word);
        }
    }
    kind.bytes *= (size_t)MAX(TYPES[kind.type].bits / 8, 1);
    kind.align = kind.align ? kind.align : kind.bytes;
    if (kind.align & (kind.align - 1) || kind.align > 1 << 16)
        scanner_fail(in, "a power of two as the alignment");
    return kind;
}

static void read_extent(scanner *in, ptx_variable *variable) {
    if (scanner_accept_mark(in, '<')) {
        uint64_t range = scanner_integer(in);
        variable->range = (uint32_t)MIN(range, MOST_REGISTERS);
        scanner_expect_mark(in, '>');
    }
    while (scanner_accept_mark(in, '[')) {
        uint64_t count = scanner_at(in, PTX_MARK, "]") ? 0 : scanner_integer(in);
        if (count > LARGEST_VARIABLE || (variable->bytes *= count) > LARGEST_VARIABLE)
            scanner_fail(in, "a smaller array");
        scanner_expect_mark(in, ']');
    }
}

static void read_initialiser(parser *p, ptx_variable *variable) {
    ptx_operand *value = arena_alloc(&p->module->pool, 1, sizeof(ptx_operand));
    *value = scanner_operand(&p->in);
    parser_resolve(p, value);
    parser_note_addresses(p->module, value);
    variable->initial = value->form == WRITTEN_LIST
                            ? *value
                            : (ptx_operand){.form = WRITTEN_LIST, .items = value, .count = 1};
    if (!variable->bytes)
        variable->bytes = variable->initial.count * (size_t)TYPES[variable->type].bits / 8;
}

static const ptx_variable *read_variable(parser *p, const ptx_variable *kind) {
    ptx_variable *variable = arena_alloc(&p->module->pool, 1, sizeof(ptx_variable));
    *variable = *kind;
    variable->name = scanner_take(&p->in, PTX_WORD);
    read_extent(&p->in, variable);
    bool is_register = variable->space == SPACE_REGISTER;
    if (is_register && p->function) {
        variable->number = p->function->register_count;
        if ((p->function->register_count += MAX(variable->range, 1)) > MOST_REGISTERS)
            scanner_fail(&p->in, "fewer registers");
    } else if (p->function) {
        variable->number = p->function->variable_count++;
    } else if (is_register || variable->space == SPACE_LOCAL || variable->space == SPACE_PARAM) {
        scanner_fail(&p->in, "a function around this variable");
    }
    parser_define(p, variable->range && is_register ? NAME_OF_RANGE : NAME_OF_VARIABLE,
                  variable->name, (uintptr_t)variable);
    if (scanner_accept_mark(&p->in, '='))
        read_initialiser(p, variable);
    return variable;
}

void parser_read_variables(parser *p) {
    ptx_variable kind = read_variable_kind(&p->in);
    do {
        const ptx_variable *variable = read_variable(p, &kind);
        if (p->function && variable->space != SPACE_REGISTER)
            add_statement(p, (ptx_statement){.kind = STATEMENT_VARIABLE, .variable = variable});
    } while (scanner_accept_mark(&p->in, ','));
    scanner_expect_mark(&p->in, ';');
}

void parser_read_params(parser *p, variable_list *params) {
    if (!scanner_accept_mark(&p->in, '(') || scanner_accept_mark(&p->in, ')'))
        return;
    do {
        ptx_variable kind = read_variable_kind(&p->in);
        const ptx_variable *param = read_variable(p, &kind);
        ARENA_PUSH(&p->module->pool, params, param);
    } while (scanner_accept_mark(&p->in, ','));
    scanner_expect_mark(&p->in, ')');
}
