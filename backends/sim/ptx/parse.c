/* From PTX text to a ptx_module, with each name tied to its declaration. */
#include "backends/sim/ptx/parser.h"

#include <math.h>
#include <stdlib.h>

enum { DEEPEST_SCOPE = 200 };

/* Directives that may stand anywhere */

/* Some compilers give the folder as a string of its own. */
static void read_file_name(parser *p) {
    ptx_file file = {.number = (uint32_t)scanner_integer(&p->in)};
    file.name = scanner_take(&p->in, PTX_STRING);
    if (p->in.kind == PTX_STRING) {
        const char *name = scanner_take(&p->in, PTX_STRING);
        file.name = *name == '/' ? name : arena_format(&p->module->pool, "%s/%s", file.name, name);
    }
    while (scanner_accept_mark(&p->in, ','))
        scanner_integer(&p->in);
    ARENA_PUSH(&p->module->pool, &p->module->files, file);
}

static bool read_common(parser *p) {
    if (scanner_accept(&p->in, PTX_DIRECTIVE, "pragma"))
        parser_read_pragma(p);
    else if (scanner_accept(&p->in, PTX_DIRECTIVE, "file"))
        read_file_name(p);
    else if (parser_at_space(&p->in))
        parser_read_variables(p);
    else
        return scanner_accept(&p->in, PTX_DIRECTIVE, "extern") || scanner_accept_mark(&p->in, ';');
    return true;
}

/* Functions */

static ptx_position read_position(scanner *in) {
    ptx_position position = {.file = (uint32_t)scanner_integer(in)};
    position.line = (uint32_t)scanner_integer(in);
    position.column = (uint32_t)scanner_integer(in);
    return position;
}

static void read_location(parser *p) {
    ptx_statement statement = {.kind = STATEMENT_POSITION, .position = read_position(&p->in)};
    while (scanner_accept_mark(&p->in, ',')) {
        if (scanner_accept(&p->in, PTX_WORD, "inlined_at")) {
            statement.inlined_at = read_position(&p->in);
        } else {
            scanner_take(&p->in, PTX_WORD);
            scanner_operand(&p->in);
        }
    }
    add_statement(p, statement);
}

static void read_instruction(parser *p) {
    scanner *in = &p->in;
    ptx_statement statement = {.kind = STATEMENT_INSTRUCTION, .line = in->line};
    if (scanner_accept_mark(in, '@')) {
        ptx_operand *guard = arena_alloc(in->pool, 1, sizeof(ptx_operand));
        *guard = scanner_operand(in);
        parser_resolve(p, guard);
        statement.guard = guard;
    }
    statement.opcode = scanner_take(in, PTX_WORD);
    if (scanner_accept_mark(in, ':')) {
        ARRAY_PUSH(&p->function->labels, (uint32_t)p->function->statements.count);
        parser_define(p, NAME_OF_LABEL, statement.opcode, p->function->labels.count);
        add_statement(p, (ptx_statement){.kind = STATEMENT_LABEL,
                                         .label = (uint32_t)p->function->labels.count - 1});
        return;
    }
    while (in->kind == PTX_DIRECTIVE)
        statement.opcode =
            arena_format(in->pool, "%s.%s", statement.opcode, scanner_take(in, PTX_DIRECTIVE));
    ptx_operand operands = scanner_operands(in, ';');
    parser_resolve(p, &operands);
    if (string_starts_with(statement.opcode, "mov"))
        parser_note_addresses(p->module, &operands);
    statement.operands = operands.items;
    statement.operand_count = operands.count;
    add_statement(p, statement);
}

static void skip_statement(scanner *in) {
    while (in->kind != PTX_END && !scanner_accept_mark(in, ';'))
        scanner_advance(in);
}

/* Up to and with the closing brace. */
static void read_body(parser *p, int depth) {
    scanner *in = &p->in;
    while (!in->has_failed && !scanner_accept_mark(in, '}')) {
        if (depth < DEEPEST_SCOPE && scanner_accept_mark(in, '{')) {
            uint32_t outer = p->scope;
            p->scope = (uint32_t)p->function->outer_scopes.count;
            ARRAY_PUSH(&p->function->outer_scopes, outer);
            add_statement(p, (ptx_statement){.kind = STATEMENT_OPEN});
            read_body(p, depth + 1);
            add_statement(p, (ptx_statement){.kind = STATEMENT_CLOSE});
            p->scope = outer;
        } else if (scanner_accept(in, PTX_DIRECTIVE, "loc")) {
            read_location(p);
        } else if (scanner_accept(in, PTX_DIRECTIVE, "branchtargets")) {
            ptx_operand targets = scanner_operands(in, ';');
            add_statement(p, (ptx_statement){.kind = STATEMENT_TARGETS,
                                             .operands = targets.items,
                                             .operand_count = targets.count});
        } else if (scanner_at(in, PTX_DIRECTIVE, "callprototype") ||
                   scanner_at(in, PTX_DIRECTIVE, "calltargets")) {
            skip_statement(in);
        } else if (!read_common(p)) {
            read_instruction(p);
        }
    }
}

static void read_function_directives(parser *p) {
    while (p->in.kind == PTX_DIRECTIVE) {
        const char *word = scanner_take(&p->in, PTX_DIRECTIVE);
        if (string_equal(word, "pragma"))
            skip_statement(&p->in);
        for (int axis = 0; p->in.kind == PTX_NUMBER; axis++) {
            uint64_t size = scanner_integer(&p->in);
            if (axis < 3 && string_equal(word, "reqnctapercluster"))
                p->function->cluster[axis] = (uint32_t)size;
            scanner_accept_mark(&p->in, ',');
        }
    }
}

static void read_function(parser *p, bool is_entry) {
    ptx_function *function = p->function = arena_alloc(&p->module->pool, 1, sizeof(ptx_function));
    ARENA_PUSH(&p->module->pool, &p->module->functions, function);
    ARRAY_PUSH(&function->outer_scopes, 0);
    function->is_entry = is_entry;
    parser_read_params(p, &function->results);
    function->name = scanner_take(&p->in, PTX_WORD);
    parser_read_params(p, &function->params);
    read_function_directives(p);
    function->has_body = scanner_accept_mark(&p->in, '{');
    if (function->has_body)
        read_body(p, 0);
    p->function = NULL;
    if (function->has_body || !ptx_find_function(p->module, function->name))
        parser_define(p, NAME_OF_FUNCTION, function->name, p->module->functions.count);
}

static void read_top_level(parser *p) {
    scanner *in = &p->in;
    if (scanner_accept(in, PTX_DIRECTIVE, "version")) {
        double version = strtod(scanner_take(in, PTX_NUMBER), NULL);
        p->module->version = (int)lround(100 * MIN(version, 99));
    } else if (scanner_accept(in, PTX_DIRECTIVE, "target")) {
        do
            p->module->is_debug_build |= string_equal(scanner_take(in, PTX_WORD), "debug");
        while (scanner_accept_mark(in, ','));
    } else if (scanner_accept(in, PTX_DIRECTIVE, "address_size")) {
        if (!scanner_accept(in, PTX_NUMBER, "64"))
            scanner_fail(in, "64 bits");
    } else if (scanner_accept(in, PTX_DIRECTIVE, "section")) {
        debug_section_read(in, &p->debug);
    } else if (scanner_accept(in, PTX_DIRECTIVE, "entry")) {
        read_function(p, true);
    } else if (scanner_accept(in, PTX_DIRECTIVE, "func")) {
        read_function(p, false);
    } else if (scanner_accept(in, PTX_DIRECTIVE, "alias")) {
        skip_statement(in);
    } else if (!scanner_accept(in, PTX_DIRECTIVE, "visible") &&
               !scanner_accept(in, PTX_DIRECTIVE, "weak") &&
               !scanner_accept(in, PTX_DIRECTIVE, "common") && !read_common(p)) {
        scanner_fail(in, "a function or a variable");
    }
}

bool ptx_parse(const char *ptx, ptx_module *module, tl_error *err) {
    *module = (ptx_module){0};
    parser p = {.in = scanner_open(ptx, &module->pool, err), .module = module};
    while (p.in.kind != PTX_END)
        read_top_level(&p);
    debug_sections_finish(&p.debug, module);
    return !p.in.has_failed;
}

void ptx_module_free(ptx_module *module) {
    FOR_EACH (function, module->functions) {
        free(function->statements.items);
        free(function->outer_scopes.items);
        free(function->labels.items);
    }
    number_map_free(&module->subscripts);
    number_map_free(&module->names);
    arena_free(&module->pool);
}
