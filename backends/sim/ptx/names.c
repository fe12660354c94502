/* What a name means in a scope. */
#include "backends/sim/ptx/parser.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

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

void parser_define(parser *p, name_kind kind, const char *name, uint64_t meaning) {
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

void parser_resolve(const parser *p, const ptx_operand *operand) {
    if (operand->form == WRITTEN_NAME)
        resolve_name(p, (ptx_operand *)operand);
    for (size_t i = 0; i < operand->count; i++)
        parser_resolve(p, &operand->items[i]);
}

void parser_note_addresses(ptx_module *module, const ptx_operand *value) {
    if (value->form == WRITTEN_NAME && !value->variable && ptx_find_function(module, value->name) &&
        !ptx_function_address(module, value->name))
        ARENA_PUSH(&module->pool, &module->pointed_to, value->name);
    for (size_t i = 0; i < value->count; i++)
        parser_note_addresses(module, &value->items[i]);
}
