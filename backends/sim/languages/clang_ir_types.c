/* Types and operands in LLVM's text, laid out as for NVPTX. */
#include "backends/sim/languages/clang_ir.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_VECTOR = 1024 };
static const size_t LARGEST_SIZE = (size_t)1 << 31;

static bool accept(const char **at, const char *start) {
    bool is_there = string_starts_with(*at, start);
    *at += is_there ? strlen(start) : 0;
    return is_there;
}

/* Moves past the brackets that open at `*at`. */
static const char *take_inside(ir_module *module, const char **at) {
    const char *inside = ir_inside(&module->pool, *at);
    *at += strnlen(*at, strlen(inside) + 2);
    return inside;
}

static size_t power_of_two_from(size_t size) {
    size_t power = 1;
    while (power < MIN(size, LARGEST_SIZE))
        power *= 2;
    return power;
}

static ir_type scalar(ir_kind kind, size_t size) {
    return (ir_type){kind, .size = size, .align = MAX(size, 1)};
}

/* "4 x float" */
static ir_type read_sequence(ir_module *module, ir_kind kind, const char *inside) {
    char *rest = NULL;
    ir_type type = {kind, .count = strtoul(inside, &rest, 10), .has_array = kind == IR_ARRAY};
    inside = rest + strspn(rest, " x");
    type.element = ir_type_read(module, &inside);
    if (kind == IR_VECTOR && (type.count > LONGEST_VECTOR || type.element->kind >= IR_VECTOR))
        return scalar(IR_OTHER, 0);
    type.size = MIN(MIN(type.count, LARGEST_SIZE) * type.element->size, LARGEST_SIZE);
    type.align = type.element->align;
    if (kind == IR_VECTOR)
        type.size = type.align = power_of_two_from(type.size);
    return type;
}

static ir_type read_fields(ir_module *module, const char *inside, bool is_packed) {
    string_list fields = ir_split(&module->pool, inside);
    ir_type type = {IR_STRUCT, .align = 1,
                    .fields = arena_alloc(&module->pool, fields.count + 1, sizeof(ir_type *))};
    FOR_EACH (spelling, fields) {
        const ir_type *field = type.fields[type.count++] = ir_type_read(module, &spelling);
        size_t align = is_packed ? 1 : field->align;
        type.size = ROUND_UP(type.size, align) + field->size;
        type.align = MAX(type.align, align);
        type.has_array |= field->has_array;
    }
    type.size = MIN(ROUND_UP(type.size, type.align), LARGEST_SIZE);
    return type;
}

/* A struct may hold a pointer to its own type, so that is not followed. */
static ir_type read_named(ir_module *module, const char **at) {
    size_t length = ir_name_length(*at), number = numbering_find(&module->type_names, *at, length);
    *at += length;
    if (number == module->types.count || **at == '*' || string_starts_with(*at, " addrspace("))
        return scalar(IR_OTHER, 0);
    while (module->layouts.count <= number)
        ARENA_PUSH(&module->pool, &module->layouts, NULL);
    if (!module->layouts.items[number]) {
        static const ir_type UNFINISHED = {IR_OTHER, "", .align = 1};
        const char *definition = module->types.items[number] + 1 + length;
        accept(&definition, " = type ");
        module->layouts.items[number] = &UNFINISHED;
        const ir_type *layout = ir_type_read(module, &definition);
        module->layouts.items[number] = layout;
    }
    return *module->layouts.items[number];
}

static ir_type read_stem(ir_module *module, const char **at) {
    static const struct {
        const char *word;
        ir_kind kind;
        size_t size;
    } WORDS[] = {{"float", IR_REAL, 4},
                 {"double", IR_REAL, 8},
                 {"half", IR_REAL, 2},
                 {"bfloat", IR_REAL, 2},
                 {"ptr", IR_POINTER, 8}};
    if (accept(at, "%"))
        return read_named(module, at);
    if (string_starts_with(*at, "<{"))
        return read_fields(module, ir_inside(&module->pool, take_inside(module, at)), true);
    if (**at == '{')
        return read_fields(module, take_inside(module, at), false);
    if (**at == '<' || **at == '[') {
        ir_kind kind = **at == '<' ? IR_VECTOR : IR_ARRAY;
        return read_sequence(module, kind, take_inside(module, at));
    }
    const char *word = *at;
    *at += ir_name_length(word);
    if (*word == 'i' && isdigit((unsigned char)word[1]))
        return scalar(IR_INTEGER, power_of_two_from(CEIL_DIV(strtoul(word + 1, NULL, 10), 8)));
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (string_starts_with(word, WORDS[i].word))
            return scalar(WORDS[i].kind, WORDS[i].size);
    return scalar(IR_OTHER, 0);
}

const ir_type *ir_type_read(ir_module *module, const char **at) {
    const char *start = *at += strspn(*at, " ");
    ir_type *type = arena_alloc(&module->pool, 1, sizeof(ir_type));
    *type = read_stem(module, at);
    for (int space = 0;;) {
        if (string_starts_with(*at, " addrspace(")) {
            *at += strlen(" addrspace");
            type->space = space = (int)strtol(take_inside(module, at), NULL, 10);
        } else if (accept(at, "*")) {
            *type = scalar(IR_POINTER, 8);
            type->space = space;
            space = 0;
        } else if (string_starts_with(*at, " (")) {
            ++*at;
            take_inside(module, at); /* a function's parameters */
        } else {
            break;
        }
    }
    type->spelling = arena_copy(&module->pool, start, (size_t)(*at - start));
    return type;
}

ir_operand ir_operand_read(ir_module *module, const char *at) {
    ir_operand operand = {ir_type_read(module, &at), .align = 1};
    for (;;) {
        char *rest = NULL;
        if (accept(&at, " align ")) {
            operand.align = ir_alignment(strtoul(at, &rest, 10));
            at = rest;
        } else if (accept(&at, " byval")) {
            const char *inside = take_inside(module, &at);
            operand.by_value = ir_type_read(module, &inside);
        } else if (!accept(&at, " signext") && !accept(&at, " zeroext")) {
            operand.value = at + strspn(at, " ");
            return operand;
        }
    }
}

ir_operands ir_operands_read(ir_module *module, const char *list) {
    ir_operands operands = {0};
    string_list pieces = ir_split(&module->pool, list);
    FOR_EACH (piece, pieces)
        ARENA_PUSH(&module->pool, &operands, ir_operand_read(module, piece));
    while (operands.count < IR_LEAST_OPERANDS)
        ARENA_PUSH(&module->pool, &operands, ir_operand_read(module, ""));
    operands.count = pieces.count;
    return operands;
}

ir_operands ir_params(ir_module *module, const ir_symbol *function) {
    const char *mark = ir_seek(ir_plain(module, function->head), '@'), *name = mark ? mark + 1 : "";
    return ir_operands_read(module, ir_inside(&module->pool, name + ir_name_length(name)));
}

const ir_type *ir_result_type(ir_module *module, const ir_symbol *function) {
    const char *at = ir_plain(module, function->head);
    at += ir_name_length(at);
    while (accept(&at, " signext") || accept(&at, " zeroext"))
        continue;
    return ir_type_read(module, &at);
}

const ir_type *ir_variable_type(ir_module *module, const ir_symbol *variable) {
    const char *at = ir_plain(module, variable->head);
    while (*at && !accept(&at, " global ") && !accept(&at, " constant "))
        at++;
    return ir_type_read(module, &at);
}

bool ir_is_shared(const ir_symbol *variable) {
    return !variable->is_function &&
           (strstr(variable->head, " addrspace(3) global ") ||
            strstr(variable->head, " addrspace(3) externally_initialized global "));
}

size_t ir_element_size(const ir_type *type) {
    while (type->kind == IR_ARRAY)
        type = type->element;
    return type->size;
}
