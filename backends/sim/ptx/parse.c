/* From PTX text to a ptx_module, with each name tied to its declaration. */
#include "backends/sim/ptx/debug_info.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_REGISTERS = 1 << 22, LARGEST_VARIABLE = 1 << 30, DEEPEST_SCOPE = 200 };

typedef enum { NAME_OF_FUNCTION, NAME_OF_VARIABLE, NAME_OF_RANGE, NAME_OF_LABEL } name_kind;

typedef struct {
    scanner in;
    ptx_module *module;
    ptx_function *function; /* NULL outside any */
    uint32_t scope;
    debug_sections debug;
} parser;

/* Where the module's `names` keep what a name means in one scope. */
static uint64_t name_key(name_kind kind, const ptx_function *function, uint32_t scope,
                         uint64_t spelling) {
    return key_of_pair(key_of_pair((uintptr_t)function, (uint64_t)scope << 2 | kind), spelling);
}

static uint64_t look_outwards(const ptx_module *module, name_kind kind,
                              const ptx_function *function, uint32_t scope, uint64_t spelling) {
    for (;; scope = function->outer_scopes.items[scope]) {
        uint64_t found = number_map_get(&module->names, name_key(kind, function, scope, spelling));
        if (found || !scope)
            return found;
    }
}

const ptx_function *ptx_find_function(const ptx_module *module, const char *name) {
    uint64_t position = look_outwards(module, NAME_OF_FUNCTION, NULL, 0, key_of_string(name));
    return position ? module->functions.items[position - 1] : NULL;
}

uint64_t ptx_function_address(const ptx_module *module, const char *name) {
    enum { STEP = 16 }; /* a pointer to a member has a flag in its lowest bit */
    for (size_t i = 0; i < module->pointed_to.count; i++)
        if (string_equal(module->pointed_to.items[i], name))
            return (i + 1) * STEP;
    return 0;
}

bool ptx_find_label(const ptx_module *module, const ptx_function *function, uint32_t scope,
                    const char *name, uint32_t *label) {
    uint64_t found = look_outwards(module, NAME_OF_LABEL, function, scope, key_of_string(name));
    *label = (uint32_t)found - 1;
    return found;
}

static void define(parser *p, name_kind kind, const char *name, uint64_t meaning) {
    uint64_t key = name_key(kind, p->function, p->scope, key_of_string(name));
    *number_map_place(&p->module->names, key) = meaning;
}

static const ptx_variable *variable_in(const parser *p, const ptx_function *function,
                                       uint32_t scope, name_kind kind, uint64_t spelling) {
    return (const ptx_variable *)(uintptr_t)number_map_get(
        &p->module->names, name_key(kind, function, scope, spelling));
}

/* %r12 may be a register of its own, or one of %r<20>. */
static void resolve_name(const parser *p, ptx_operand *name) {
    size_t length = strlen(name->name), stem = length;
    while (stem && isdigit((unsigned char)name->name[stem - 1]))
        stem--;
    uint64_t whole = key_of_text(name->name, length), prefix = key_of_text(name->name, stem);
    unsigned long index = stem < length ? strtoul(name->name + stem, NULL, 10) : MOST_REGISTERS;
    for (uint32_t scope = p->scope; p->function; scope = p->function->outer_scopes.items[scope]) {
        const ptx_variable *single = variable_in(p, p->function, scope, NAME_OF_VARIABLE, whole);
        const ptx_variable *range = variable_in(p, p->function, scope, NAME_OF_RANGE, prefix);
        if (single || (range && index < range->range)) {
            name->variable = single ? single : range;
            name->number = name->variable->number + (single ? 0 : (uint32_t)index);
            return;
        }
        if (!scope)
            break;
    }
    name->variable = variable_in(p, NULL, 0, NAME_OF_VARIABLE, whole);
}

static void resolve(const parser *p, const ptx_operand *operand) {
    if (operand->form == WRITTEN_NAME)
        resolve_name(p, (ptx_operand *)operand);
    for (size_t i = 0; i < operand->count; i++)
        resolve(p, &operand->items[i]);
}

static void note_function_addresses(ptx_module *module, const ptx_operand *value) {
    if (value->form == WRITTEN_NAME && !value->variable && ptx_find_function(module, value->name) &&
        !ptx_function_address(module, value->name))
        ARENA_PUSH(&module->pool, &module->pointed_to, value->name);
    for (size_t i = 0; i < value->count; i++)
        note_function_addresses(module, &value->items[i]);
}

static void add_statement(parser *p, ptx_statement statement) {
    statement.scope = p->scope;
    statement.line = statement.line ? statement.line : p->in.line;
    ARRAY_PUSH(&p->function->statements, statement);
}

/* Variables */

static bool at_space(const scanner *in) {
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
    resolve(p, value);
    note_function_addresses(p->module, value);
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
    define(p, variable->range && is_register ? NAME_OF_RANGE : NAME_OF_VARIABLE, variable->name,
           (uintptr_t)variable);
    if (scanner_accept_mark(&p->in, '='))
        read_initialiser(p, variable);
    return variable;
}

static void read_variables(parser *p) {
    ptx_variable kind = read_variable_kind(&p->in);
    do {
        const ptx_variable *variable = read_variable(p, &kind);
        if (p->function && variable->space != SPACE_REGISTER)
            add_statement(p, (ptx_statement){.kind = STATEMENT_VARIABLE, .variable = variable});
    } while (scanner_accept_mark(&p->in, ','));
    scanner_expect_mark(&p->in, ';');
}

/* Directives that may stand anywhere */

static uint32_t number_at(const string_list *words, size_t position) {
    return (uint32_t)strtoul(words->items[position], NULL, 10);
}

static void note_array(ptx_module *module, const string_list *words) {
    source_variable array = {words->items[1], words->items[2],
                             .element_bytes = number_at(words, 3)};
    for (size_t i = 4; i < words->count; i++)
        shape_add_dimension(&array.shape, number_at(words, i));
    ARENA_PUSH(&module->pool, &module->source_variables, array);
}

static uint64_t key_of_use(ptx_position line, const char *array) {
    return key_of_pair((uint64_t)line.file << 32 | line.line, key_of_string(array));
}

/* The map counts from 1. */
static void note_subscripts(ptx_module *module, const string_list *words) {
    ptx_position line = {number_at(words, 1), .line = number_at(words, 2)};
    uint64_t *least = number_map_place(&module->subscripts, key_of_use(line, words->items[3]));
    *least = MIN(*least - 1, number_at(words, 4)) + 1;
}

uint64_t ptx_subscripts_on_line(const ptx_module *module, ptx_position line, const char *array) {
    uint64_t least = number_map_get(&module->subscripts, key_of_use(line, array));
    return least ? least - 1 : 0;
}

static void read_pragma(parser *p) {
    ptx_module *module = p->module;
    ptx_operand pragmas = scanner_operands(&p->in, ';');
    string_list words = {0};
    if (pragmas.count && pragmas.items[0].form == WRITTEN_STRING)
        string_split(&module->pool, pragmas.items[0].name, ' ', &words);
    if (words.count >= 4 && string_equal(words.items[0], "sim.array"))
        note_array(module, &words);
    if (words.count == 5 && string_equal(words.items[0], "sim.subscripts"))
        note_subscripts(module, &words);
    if (words.count == 2 && string_equal(words.items[0], "sim.lanes") &&
        (string_equal(words.items[1], "8") || string_equal(words.items[1], "16")))
        module->lanes = (int)strtol(words.items[1], NULL, 10);
    if (words.count == 2 && string_equal(words.items[0], "sim.library"))
        ARENA_PUSH(&module->pool, &module->library_files,
                   (uint32_t)strtoul(words.items[1], NULL, 10));
    free(words.items);
}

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
        read_pragma(p);
    else if (scanner_accept(&p->in, PTX_DIRECTIVE, "file"))
        read_file_name(p);
    else if (at_space(&p->in))
        read_variables(p);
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
        resolve(p, guard);
        statement.guard = guard;
    }
    statement.opcode = scanner_take(in, PTX_WORD);
    if (scanner_accept_mark(in, ':')) {
        ARRAY_PUSH(&p->function->labels, (uint32_t)p->function->statements.count);
        define(p, NAME_OF_LABEL, statement.opcode, p->function->labels.count);
        add_statement(p, (ptx_statement){.kind = STATEMENT_LABEL,
                                         .label = (uint32_t)p->function->labels.count - 1});
        return;
    }
    while (in->kind == PTX_DIRECTIVE)
        statement.opcode =
            arena_format(in->pool, "%s.%s", statement.opcode, scanner_take(in, PTX_DIRECTIVE));
    ptx_operand operands = scanner_operands(in, ';');
    resolve(p, &operands);
    if (string_starts_with(statement.opcode, "mov"))
        note_function_addresses(p->module, &operands);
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

static void read_params(parser *p, variable_list *params) {
    if (!scanner_accept_mark(&p->in, '(') || scanner_accept_mark(&p->in, ')'))
        return;
    do {
        ptx_variable kind = read_variable_kind(&p->in);
        const ptx_variable *param = read_variable(p, &kind);
        ARENA_PUSH(&p->module->pool, params, param);
    } while (scanner_accept_mark(&p->in, ','));
    scanner_expect_mark(&p->in, ')');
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
    read_params(p, &function->results);
    function->name = scanner_take(&p->in, PTX_WORD);
    read_params(p, &function->params);
    read_function_directives(p);
    function->has_body = scanner_accept_mark(&p->in, '{');
    if (function->has_body)
        read_body(p, 0);
    p->function = NULL;
    if (function->has_body || !ptx_find_function(p->module, function->name))
        define(p, NAME_OF_FUNCTION, function->name, p->module->functions.count);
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
