#include "backends/sim/languages/clang_body.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *attachment(arena *pool, const char *line, const char *name, bool is_kept) {
    long node = is_kept ? ir_attachment(line, name) : -1;
    return node < 0 ? "" : arena_format(pool, ", !%s !%ld", name, node);
}

/* The literal build unrolls none of the user's loops, for that would only cost compile time. */
static ir_instruction read_instruction(ir_body *body, const char *written, bool has_metadata) {
    const char *at = ir_plain(body->module, written);
    bool unrolls = has_metadata && !(body->is_users && body->build->is_literal);
    ir_instruction made = {at, .place = attachment(body->pool, written, "dbg", body->is_users),
                           .loop = attachment(body->pool, written, "llvm.loop", unrolls)};
    if (*at == '%') {
        made.result = arena_copy(body->pool, at, 1 + ir_name_length(at + 1));
        at += strlen(made.result);
        at += strspn(at, " =");
    }
    made.opcode = arena_copy(body->pool, at, strcspn(at, " "));
    at += strlen(made.opcode);
    made.rest = at + strspn(at, " ");
    return made;
}

static ir_instruction *find_definition(const ir_body *body, const char *value, size_t length) {
    size_t at = numbering_find(&body->results, value, length);
    return at < body->definitions.count ? &body->instructions.items[body->definitions.items[at]]
                                        : NULL;
}

ir_instruction *body_definition(const ir_body *body, const char *value) {
    return find_definition(body, value, strlen(value));
}

/* Addresses are followed back only through earlier lines, so that this always ends. */
static void count_uses(ir_body *body, ir_instruction *user) {
    for (const char *at = user->rest; (at = ir_seek(at, '%')); at++) {
        ir_instruction *used = find_definition(body, at, 1 + ir_name_length(at + 1));
        if (used)
            used->uses++;
        if (used && used >= user &&
            (instruction_is(user, "getelementptr") || instruction_is(user, "load") ||
             string_ends_with(user->opcode, "cast")))
            user->opcode = "";
    }
}

ir_body body_open(rewriting *build, const ir_symbol *function, bool is_users) {
    ir_body body = {build, build->module, &build->module->pool, is_users, .place = ""};
    FOR_EACH (line, function->body) {
        ir_instruction next = read_instruction(&body, line, !function->is_builtin);
        if (next.result && numbering_add(&body.results, next.result, strlen(next.result)) ==
                               body.definitions.count)
            ARRAY_PUSH(&body.definitions, body.instructions.count);
        if (*next.line)
            ARRAY_PUSH(&body.instructions, next);
    }
    for (size_t i = 0; i < body.instructions.count; i++)
        count_uses(&body, &body.instructions.items[i]);
    return body;
}

void body_close(ir_body *body, text *out) {
    const char *all = text_string(&body->out);
    size_t first = strcspn(all, "\n"), label = first && all[first - 1] == ':' ? first + 1 : 0;
    text_append_bytes(out, all, label);
    text_append(out, text_string(&body->allocas));
    text_append(out, all + label);
    text_free(&body->allocas);
    text_free(&body->out);
    numbering_free(&body->results);
    free(body->definitions.items);
    free(body->instructions.items);
}

static void write_line(ir_body *body, const char *format, va_list args) {
    char *line = NULL;
    if (vasprintf(&line, format, args) >= 0) {
        text_printf(&body->out, "%s%s\n", line, body->place);
        free(line);
    }
}

void body_write(ir_body *body, const char *format, ...) {
    va_list args;
    va_start(args, format);
    write_line(body, format, args);
    va_end(args);
}

const char *body_value(ir_body *body, const char *format, ...) {
    const char *name = arena_format(body->pool, "%%sim-%zu", body->added_values++);
    text_printf(&body->out, "%s = ", name);
    va_list args;
    va_start(args, format);
    write_line(body, format, args);
    va_end(args);
    return name;
}

void body_copy(ir_body *body, const ir_instruction *instruction) {
    text_printf(&body->out, "%s%s%s\n", instruction->line, instruction->place, instruction->loop);
}

/* Versions with opaque pointers still read the typed spelling. */
const char *body_pointer_to(ir_body *body, const char *type, ir_operand address) {
    const char *pointer = arena_format(body->pool, "%s addrspace(%d)*", type, address.type->space);
    return arena_format(
        body->pool, "%s %s", pointer,
        body_value(body, "bitcast %s %s to %s", address.type->spelling, address.value, pointer));
}

bool instruction_is(const ir_instruction *instruction, const char *opcode) {
    return instruction && string_equal(instruction->opcode, opcode);
}

ir_operands body_steps(ir_body *body, const ir_instruction *instruction) {
    const char *at = instruction->rest;
    while (string_starts_with(at, "inbounds ") || string_starts_with(at, "nuw ") ||
           string_starts_with(at, "nusw "))
        at = strchr(at, ' ') + 1;
    return ir_operands_read(body->module, at);
}

ir_instruction *body_variable_at(ir_body *body, const char *address) {
    ir_instruction *from = body_definition(body, address);
    if (instruction_is(from, "getelementptr"))
        return body_variable_at(body, body_steps(body, from).items[1].value);
    if (!instruction_is(from, "bitcast") && !instruction_is(from, "addrspacecast"))
        return instruction_is(from, "alloca") ? from : NULL;
    const char *value = ir_operand_read(body->module, from->rest).value;
    return body_variable_at(body, arena_copy(body->pool, value, strcspn(value, " ")));
}

/* The last name in a mangled one: "tile" in _ZZ6kernelPfE4tile_0. */
static const char *last_mangled_name(arena *pool, const char *symbol) {
    for (const char *at = symbol + strlen(symbol); at-- > symbol;) {
        char *name = NULL;
        size_t length = isdigit((unsigned char)*at) ? strtoul(at, &name, 10) : 0;
        if (length && length <= strlen(name) && string_matches(name + length, "^(E|[_0-9]*)$", 0) &&
            (!name[length] || strchr("E_", name[length])))
            return arena_copy(pool, name, length);
    }
    return symbol;
}

/* A static variable is "kernel.tile", and clang numbers the names that come again. */
const char *source_name(const rewriting *build, const char *name) {
    arena *pool = &build->module->pool;
    if (string_starts_with(name, "_Z"))
        return last_mangled_name(pool, name);
    bool is_value = *name == '%';
    name += strspn(name, "%\".");
    for (const char *dot;
         !is_value && (dot = strchr(name, '.')) && !isdigit((unsigned char)dot[1]);)
        name = dot + 1;
    char *own = arena_copy(pool, name, strcspn(name, ".\"\\"));
    for (size_t end = strlen(own);
         end > 1 && isdigit((unsigned char)own[end - 1]) && !strstr(build->source, own);)
        own[--end] = '\0';
    return *own ? own : "temporary";
}

bool ir_is_number(const char *value) {
    return value[strspn(value, "-0123456789")] == '\0';
}

const char *ir_register_for(const ir_type *type) {
    if (type->kind == IR_REAL)
        return type->size == 4 ? "f" : type->size == 8 ? "d" : NULL;
    if (type->kind == IR_POINTER || string_equal(type->spelling, "i64"))
        return "l";
    return string_equal(type->spelling, "i32") ? "r" : NULL;
}

size_t ir_stated_alignment(const char *line) {
    const char *align = strstr(line, ", align ");
    return align ? ir_alignment(strtoul(align + strlen(", align "), NULL, 10)) : 1;
}
