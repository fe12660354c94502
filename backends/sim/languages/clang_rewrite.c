#include "backends/sim/languages/clang_rewrite.h"

#include "backends/shared/cxx/cxx.h"
#include "backends/sim/languages/clang_calls.h"
#include "backends/sim/languages/clang_memory.h"
#include "backends/sim/languages/clang_variables.h"
#include "source/lexer.h"

#include <string.h>

bool is_library_file(const char *path) {
    static const char *const PLACES[] = {PRELUDE_MARK, "/include/c++/", "/lib/clang/", NULL};
    return string_starts_with(path, "/usr/include/") || string_contains_any(path, PLACES);
}

static bool is_atomic(const ir_instruction *instruction) {
    return instruction_is(instruction, "atomicrmw") || instruction_is(instruction, "cmpxchg") ||
           instruction_is(instruction, "fence") || string_starts_with(instruction->rest, "atomic ");
}

/* A label to which a later branch leads back. */
static bool starts_loop(ir_body *body, size_t position) {
    const char *line = body->instructions.items[position].line;
    size_t length = ir_name_length(line);
    if (!length || line[length] != ':' || position + 1 == body->instructions.count ||
        instruction_is(&body->instructions.items[position + 1], "phi"))
        return false;
    const char *target = arena_format(body->pool, "label %%%.*s", (int)length, line);
    for (size_t i = position; i < body->instructions.count; i++) {
        const ir_instruction *later = &body->instructions.items[i];
        for (const char *at = later->rest;
             instruction_is(later, "br") && (at = strstr(at, target));)
            if (!ir_name_length(at += strlen(target)))
                return true;
    }
    return false;
}

static void write_wrapped_shift(ir_body *body, const ir_instruction *shift) {
    string_list operands = ir_split(body->pool, shift->rest);
    const char *at = shift->rest;
    const ir_type *type = ir_type_read(body->module, &at);
    if (operands.count != 2 || type->kind != IR_INTEGER || !shift->result) {
        body_copy(body, shift);
        return;
    }
    const char *distance =
        body_value(body, "and %s %s, %zu", type->spelling, operands.items[1], 8 * type->size - 1);
    body_write(body, "%s = %s %s, %s", shift->result, shift->opcode, operands.items[0], distance);
}

static bool is_shift(const ir_instruction *instruction) {
    return instruction_is(instruction, "shl") || instruction_is(instruction, "lshr") ||
           instruction_is(instruction, "ashr");
}

static bool write_instructions(ir_body *body, tl_error *err) {
    bool ok = true;
    for (size_t i = 0, taken; ok && i < body->instructions.count; i += taken) {
        ir_instruction *next = &body->instructions.items[i];
        body->place = next->place;
        taken = 1;
        if (is_atomic(next))
            calls_write_atomic(body, next);
        else if (instruction_is(next, "load") || instruction_is(next, "store"))
            taken = memory_write_access(body, next, body->instructions.count - i);
        else if (instruction_is(next, "alloca"))
            variables_write_alloca(body, next);
        else if (instruction_is(next, "frem"))
            calls_write_remainder(body, next);
        else if (body->build->wraps_shifts && body->is_users && is_shift(next))
            write_wrapped_shift(body, next);
        else if (instruction_is(next, "call"))
            ok = calls_write(body, next, err);
        else
            body_copy(body, next);
        if (body->build->counts_rounds && body->is_users && starts_loop(body, i))
            body_write(body, "call void asm sideeffect \"sim.round;\", \"\"()" ACTS);
    }
    return ok;
}

static bool cannot_read(const ir_symbol *symbol, tl_error *err) {
    return error_set_kind(err, ERROR_UNSUPPORTED,
                          "the simulator cannot read what clang makes of '%s'", symbol->name);
}

/* A function without lines takes those of the call when it is inlined. */
static bool write_function(rewriting *build, const ir_symbol *function, bool is_entry, text *out,
                           tl_error *err) {
    ir_module *module = build->module;
    const char *file = ir_file_of(module, function);
    bool is_users = *file && (is_entry || !is_library_file(file));
    const char *head = ir_plain(module, function->head) + strlen("define");
    const char *mark = ir_seek(head, '@');
    if (!mark)
        return cannot_read(function, err);
    const char *open = mark + 1 + ir_name_length(mark + 1);
    text_printf(out, "define %s%.*s(%s) convergent nounwind%s",
                is_entry ? "ptx_kernel" : "internal", (int)(open - head), head,
                ir_inside(&module->pool, open), is_entry ? "" : " alwaysinline");
    if (is_users)
        text_printf(out, " !dbg !%ld", ir_attachment(function->head, "dbg"));
    text_append(out, " {\n");
    ir_body body = body_open(build, function, is_users);
    if (is_users && build->is_literal)
        variables_survey(&body);
    bool ok = write_instructions(&body, err);
    body_close(&body, out);
    text_append(out, "}\n");
    return ok;
}

/* Shared arrays stay visible, so that none is split or dropped. */
static bool write_variable(ir_module *module, const ir_symbol *variable, text *out, tl_error *err) {
    const char *line = ir_plain(module, variable->head), *rest = strchr(line, '=');
    if (!rest)
        return cannot_read(variable, err);
    rest++;
    text_printf(out, "%.*s%s%s\n", (int)(rest - line), line,
                ir_is_shared(variable) || !variable->is_defined ? "" : " internal", rest);
    return true;
}

static bool explain_undefined(rewriting *build, const ir_symbol *symbol, tl_error *err) {
    const char *name = cxx_demangle(&build->module->pool, symbol->name).name;
    if (*name != '_' && code_has_name(build->source, name))
        return error_set_kind(err, ERROR_BUILD, "'%s' is used but never defined", name);
    return error_set_kind(err, ERROR_UNSUPPORTED, "the simulator lacks '%s'", name);
}

static bool write_symbol(rewriting *build, const ir_symbol *symbol, bool is_entry, text *out,
                         tl_error *err) {
    if (!symbol->is_defined && !ir_is_shared(symbol) && !calls_can_be_left(symbol->name))
        return explain_undefined(build, symbol, err);
    if (!symbol->is_function)
        return write_variable(build->module, symbol, out, err);
    if (symbol->is_defined)
        return write_function(build, symbol, is_entry, out, err);
    text_printf(out, "%s\n", ir_plain(build->module, symbol->head));
    return true;
}

bool rewrite_module(rewriting *build, const ir_symbol *entry, text *out, tl_error *err) {
    ir_module *module = build->module;
    FOR_EACH (line, module->settings)
        text_printf(out, "%s\n", line);
    FOR_EACH (line, module->types)
        text_printf(out, "%s\n", line);
    bool ok = true;
    FOR_EACH (symbol, module->symbols)
        ok = ok && (!symbol->is_used || write_symbol(build, symbol, symbol == entry, out, err));
    text_append(out, text_finish(&build->constants, &module->pool));
    if (build->has_made_printf)
        text_append(out, "declare i32 @vprintf(i8*, i8*)\n");
    /* The nodes that name functions are annotations, which the entry no longer needs. */
    for (size_t i = 0; i < module->metadata.count; i++)
        if (module->metadata.items[i] && !ir_seek(module->metadata.items[i], '@'))
            text_printf(out, "!%zu = %s\n", i, module->metadata.items[i]);
    return ok;
}

static void name_array(text *out, const char *symbol, const char *name, const ir_type *type) {
    text_printf(out, ".pragma \"sim.array %s %s %zu", symbol, name, MAX(ir_element_size(type), 1));
    for (; type->kind == IR_ARRAY; type = type->element)
        text_printf(out, " %zu", type->count);
    text_append(out, "\";\n");
}

static void name_arrays(rewriting *build, text *out) {
    ir_module *module = build->module;
    FOR_EACH (symbol, module->symbols)
        if (symbol->is_used && !symbol->is_function)
            name_array(out, ir_variable_name(module, symbol), source_name(build, symbol->name),
                       ir_variable_type(module, symbol));
    FOR_EACH (array, build->private_arrays)
        name_array(out, array.symbol, array.name, array.type);
}

/* Code that the optimiser has merged from several lines has the line 0. */
static bool is_without_line(const char *line) {
    line += strspn(line, "\t ");
    if (!string_starts_with(line, ".loc"))
        return false;
    line += strspn(line, ".loc\t ");
    return string_starts_with(line + strspn(line, "0123456789"), " 0 ");
}

/* Nothing refers to these, and one may stand in the middle of a call. */
static bool is_debugging_label(const char *line) {
    return string_starts_with(line, "$L__tmp") || string_starts_with(line, "Ltmp");
}

void rewrite_ptx(rewriting *build, const ir_symbol *entry, const char *ptx, text *out) {
    const char *head = strstr(ptx, arena_format(&build->module->pool, ".entry %s(", entry->name));
    const char *body = head ? strstr(head, "\n{\n") : NULL;
    for (size_t length; *ptx; ptx += length) {
        length = strcspn(ptx, "\n");
        length += ptx[length] == '\n';
        if (!is_without_line(ptx) && !is_debugging_label(ptx))
            text_append_bytes(out, ptx, length);
        if (body && ptx == body + 1)
            FOR_EACH (array, build->private_arrays)
                text_printf(out, "\t.local .align %zu .b8 %s[%zu];\n", array.align, array.symbol,
                            array.type->size);
    }
    text_replace_all(out, " \".\" \"", " \""); /* the folder in a .file line */
    name_arrays(build, out);
}
