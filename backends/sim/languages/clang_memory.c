#include "backends/sim/languages/clang_memory.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PIECES = 256 };

/* Indices. The engine knows the bounds of whole objects, but not of their rows and members. */

static const char *name_of_array(ir_body *body, const char *address) {
    const ir_instruction *from = body_definition(body, address);
    const ir_symbol *variable = from ? NULL : ir_variable_named(body->module, address);
    if (variable)
        return arena_format(body->pool, "%s%s", source_name(body->build, variable->name),
                            string_starts_with(address, "getelementptr") ? "[..]" : "");
    if (from && instruction_is(from, "load"))
        return name_of_array(body, ir_operands_read(body->module, from->rest).items[1].value);
    if (!from || !instruction_is(from, "getelementptr"))
        return source_name(body->build, address);
    ir_operands steps = body_steps(body, from);
    if (steps.items[0].type->kind == IR_STRUCT && steps.count > 3)
        return source_name(body->build, address);
    return arena_format(body->pool, "%s[..]", name_of_array(body, steps.items[1].value));
}

/* Whether an array is a member or a row. Row 0 is not: `tile[0][i]` is a way to walk them all. */
static bool is_inner_array(ir_body *body, const char *address) {
    const ir_instruction *from = body_definition(body, address);
    if (from && instruction_is(from, "getelementptr"))
        return !string_ends_with(from->rest, "i64 0");
    return string_starts_with(address, "getelementptr") && !string_ends_with(address, "i64 0)");
}

static void check_indices(ir_body *body, const char *address) {
    const ir_instruction *from = body_definition(body, address);
    ir_operands steps =
        instruction_is(from, "getelementptr") ? body_steps(body, from) : (ir_operands){0};
    if (steps.count != 4)
        return;
    const ir_type *array = steps.items[0].type;
    ir_operand index = steps.items[3];
    const char *base = steps.items[1].value;
    check_indices(body, base);
    if (array->kind != IR_ARRAY || array->count < 2 || !ir_register_for(index.type) ||
        (ir_is_number(index.value) && strtoull(index.value, NULL, 10) < array->count) ||
        !is_inner_array(body, base))
        return;
    body_write(
        body,
        "call void asm sideeffect \"sim.index.s%zu $0, %zu, \\22%s\\22;\", \"%s\"(%s %s)" ACTS,
        8 * index.type->size, array->count, name_of_array(body, base), ir_register_for(index.type),
        index.type->spelling, index.value);
}

/* Accesses */

/* Whether an access there must stay as it is written. Other variables may go into registers. */
static bool is_kept(ir_body *body, const char *address) {
    const ir_instruction *variable = body_variable_at(body, address);
    return body->build->is_literal && (!variable || variable->symbol);
}

/* An optimiser would narrow it, which hides a misalignment, or move it away from its line. */
static bool is_wide_read(ir_body *body, const ir_type *type, const char *address) {
    return body->is_users && type->kind == IR_VECTOR && !body_variable_at(body, address);
}

/* An empty instruction that seems to use the value and to touch all memory. */
static void pin(ir_body *body, const ir_type *type, const char *value) {
    const char *in = type ? ir_register_for(type) : NULL, *spelling = type ? type->spelling : NULL;
    if (type && type->kind == IR_VECTOR && type->element->size < 4 && type->count != 3 &&
        type->size >= 8) {
        const char *words = arena_format(body->pool, "<%zu x i32>", type->size / 4);
        value = body_value(body, "bitcast %s %s to %s", spelling, value, words);
        pin(body, ir_type_read(body->module, &words), value);
        return;
    }
    if (type && type->kind == IR_VECTOR) {
        for (size_t i = 0; i < type->count; i++)
            pin(body, type->element,
                body_value(body, "extractelement %s %s, i32 %zu", spelling, value, i));
        return;
    }
    if (type && !in && type->size <= 2 && (type->kind == IR_INTEGER || type->kind == IR_REAL)) {
        value = body_value(body, "%s %s %s to i16", type->size == 1 ? "zext" : "bitcast", spelling,
                           value);
        in = "h";
        spelling = "i16";
    }
    if (in)
        body_write(body, "call void asm sideeffect \"\", \"%s,~{memory}\"(%s %s)" ACTS, in,
                   spelling, value);
    else
        body_write(body, "call void asm sideeffect \"\", \"~{memory}\"()" ACTS);
}

typedef struct {
    const char *mode; /* "volatile " or "" */
    ir_operand value, address;
} access_parts;

static access_parts read_access(ir_body *body, const ir_instruction *access) {
    const char *mode = string_starts_with(access->rest, "volatile ") ? "volatile " : "";
    ir_operands operands = ir_operands_read(body->module, access->rest + strlen(mode));
    return (access_parts){mode, operands.items[0], operands.items[1]};
}

/* Clang reads a whole vector to get one element, and writes it all back to set one. Threads that
 * use different elements would seem to race. */
static size_t write_element_access(ir_body *body, const ir_instruction *load, size_t left) {
    access_parts whole = read_access(body, load);
    bool reads = left > 1 && instruction_is(load + 1, "extractelement");
    bool writes = left > 2 && instruction_is(load + 1, "insertelement") && load[1].uses == 1 &&
                  instruction_is(load + 2, "store") &&
                  string_equal(read_access(body, load + 2).address.value, whole.address.value);
    if (!(reads || writes) || !load[1].result || load->uses != 1 ||
        whole.value.type->kind != IR_VECTOR)
        return 0;
    ir_operands operands = ir_operands_read(body->module, load[1].rest);
    const ir_instruction *variable = body_variable_at(body, whole.address.value);
    if (!string_equal(operands.items[0].value, load->result) || (variable && !variable->symbol))
        return 0;
    const ir_type *element = whole.value.type->element;
    ir_operand index = operands.items[MAX(operands.count, 1) - 1];
    /* With its alignment kept, an optimiser may join the elements again, as a card's would. */
    size_t offset =
        element->size * (ir_is_number(index.value) ? strtoul(index.value, NULL, 10) : 1);
    size_t align = ir_stated_alignment(load->rest);
    while (offset % align)
        align /= 2;
    const char *address = arena_format(
        body->pool, "%s addrspace(%d)* %s", element->spelling, whole.address.type->space,
        body_value(body, "getelementptr %s, %s, %s %s", element->spelling,
                   body_pointer_to(body, element->spelling, whole.address), index.type->spelling,
                   index.value));
    /* Values that have numbers for names may leave no gap. */
    body_write(body, "%s = freeze i8 0", load->result);
    if (reads) {
        body_write(body, "%s = load %s%s, %s, align %zu", load[1].result, whole.mode,
                   element->spelling, address, align);
    } else {
        body_write(body, "%s = freeze i8 0", load[1].result);
        body_write(body, "store %s%s %s, %s, align %zu", whole.mode, element->spelling,
                   operands.items[1].value, address, align);
    }
    if (body->build->is_literal)
        pin(body, reads ? element : NULL, load[1].result);
    return reads ? 2 : 3;
}

size_t memory_write_access(ir_body *body, const ir_instruction *access, size_t left) {
    access_parts parts = read_access(body, access);
    bool kept = is_kept(body, parts.address.value);
    if (kept && body->is_users)
        check_indices(body, parts.address.value);
    size_t taken = access->result && body->is_users ? write_element_access(body, access, left) : 0;
    if (taken)
        return taken;
    body_copy(body, access);
    if (kept || (access->result && is_wide_read(body, parts.value.type, parts.address.value)))
        pin(body, access->result ? parts.value.type : NULL, access->result);
    return 1;
}

/* Blocks. A struct such as HIP's float4 is copied in pieces as large as its alignment. */

static const char *piece_at(ir_body *body, const ir_type *piece, const char *first, int space,
                            size_t index) {
    return arena_format(
        body->pool, "%s addrspace(%d)* %s, align %zu", piece->spelling, space,
        body_value(body, "getelementptr %s, %s, i64 %zu", piece->spelling, first, index),
        piece->size);
}

static void write_pieces(ir_body *body, ir_operands args, size_t piece_size, size_t count) {
    static const char *const PIECES[] = {
        [1] = "i8", [2] = "i16", [4] = "i32", [8] = "<2 x i32>", [16] = "<4 x i32>"};
    const char *spelling = PIECES[piece_size];
    const ir_type *piece = ir_type_read(body->module, &spelling);
    ir_operand to = args.items[0], from = args.items[1];
    bool copies = from.type->kind == IR_POINTER;
    const char *mode = string_equal(args.items[3].value, "true") ? "volatile " : "";
    const char *target = body_pointer_to(body, piece->spelling, to);
    const char *source = copies ? body_pointer_to(body, piece->spelling, from) : NULL;
    for (size_t i = 0; i < count; i++) {
        const char *value = copies ? body_value(body, "load %s%s, %s", mode, piece->spelling,
                                                piece_at(body, piece, source, from.type->space, i))
                                   : "zeroinitializer";
        if (copies && (is_kept(body, from.value) || is_wide_read(body, piece, from.value)))
            pin(body, piece, value);
        body_write(body, "store %s%s %s, %s", mode, piece->spelling, value,
                   piece_at(body, piece, target, to.type->space, i));
    }
}

void memory_write_block(ir_body *body, const ir_instruction *call, ir_operands args) {
    ir_operand to = args.items[0], from = args.items[1];
    bool copies = from.type->kind == IR_POINTER;
    bool keeps_source = copies && is_kept(body, from.value), keeps_target = is_kept(body, to.value);
    size_t size = ir_is_number(args.items[2].value) ? strtoul(args.items[2].value, NULL, 10) : 0;
    size_t piece = MIN(MIN(to.align, copies ? from.align : to.align), 16);
    while (size % piece)
        piece /= 2;
    if (keeps_source && body->is_users)
        check_indices(body, from.value);
    if (keeps_target && body->is_users)
        check_indices(body, to.value);
    bool is_wide = copies && piece >= 8 && size <= 32 &&
                   !(body_variable_at(body, to.value) && body_variable_at(body, from.value));
    if ((keeps_source || keeps_target || is_wide) && size && size / piece <= MOST_PIECES &&
        (copies || string_equal(from.value, "0")))
        write_pieces(body, args, piece, size / piece);
    else
        body_copy(body, call);
    if (keeps_source || keeps_target)
        pin(body, NULL, NULL);
}
