#include "backends/sim/languages/clang_memory.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PIECES = 256, LARGEST_UNSET_VALUE = 256 };

static bool is_number(const char *value) {
    return value[strspn(value, "-0123456789")] == '\0';
}

/* The constraint for a register that holds the type, or NULL. */
static const char *register_for(const ir_type *type) {
    if (type->kind == IR_REAL)
        return type->size == 4 ? "f" : type->size == 8 ? "d" : NULL;
    if (type->kind == IR_POINTER || string_equal(type->spelling, "i64"))
        return "l";
    return string_equal(type->spelling, "i32") ? "r" : NULL;
}

/* Variables */

void memory_survey(ir_body *body) {
    FOR_EACH (instruction, body->instructions) {
        if (!instruction_is(&instruction, "getelementptr"))
            continue;
        ir_operands steps = body_steps(body, &instruction);
        ir_instruction *variable = body_variable_at(body, steps.items[1].value);
        for (size_t i = 2; variable && i < steps.count; i++)
            variable->is_indexed |= !is_number(steps.items[i].value);
    }
}

static size_t stated_alignment(const char *line) {
    const char *align = strstr(line, ", align ");
    return align ? strtoul(align + strlen(", align "), NULL, 10) : 1;
}

static const ir_type *type_of_variable(ir_body *body, const ir_instruction *alloca) {
    const char *at = alloca->rest;
    return ir_type_read(body->module, &at);
}

static const char *pointer_to(ir_body *body, const ir_type *type) {
    return string_starts_with(type->spelling, "ptr")
               ? "ptr"
               : arena_format(body->pool, "%s*", type->spelling);
}

/* All allocas would share one block of local memory, or vanish into registers. */
void memory_write_alloca(ir_body *body, ir_instruction *alloca) {
    rewriting *build = body->build;
    const ir_type *type = type_of_variable(body, alloca);
    if (!build->is_literal || !body->is_users || !type->size ||
        !(type->has_array || alloca->is_indexed)) {
        body_copy(body, alloca);
        return;
    }
    alloca->symbol = arena_format(body->pool, "sim_private_%zu", build->private_arrays.count);
    ARENA_PUSH(body->pool, &build->private_arrays,
               (named_array){alloca->symbol, source_name(build, alloca->result), type->size,
                             stated_alignment(alloca->rest), ir_element_size(type)});
    body_write(body, "%s = call %s asm \"cvta.local.u64 $0, %s;\", \"=l\"()" COMPUTES,
               alloca->result, pointer_to(body, type), alloca->symbol);
}

/* NULL for a type that has no such value. The comment keeps unset values apart, with their lines.
 */
static const char *unset_value(ir_body *body, const ir_type *type) {
    const char *in = register_for(type), *whole = "undef";
    if (in || ((type->kind == IR_INTEGER || type->kind == IR_REAL) && type->size < 4)) {
        const char *value =
            body_value(body, "call %s asm \"sim.unset.b%d $0; // %zu\", \"=%s\"()" COMPUTES,
                       in ? type->spelling : "i32", type->size == 8 ? 64 : 32, body->out.length,
                       in ? in : "r");
        if (type->kind == IR_INTEGER && !in)
            return body_value(body, "trunc i32 %s to %s", value, type->spelling);
        return in ? value
                  : body_value(body, "bitcast i16 %s to %s",
                               body_value(body, "trunc i32 %s to i16", value), type->spelling);
    }
    const char *element = type->element ? unset_value(body, type->element) : NULL;
    for (size_t i = 0; i < type->count; i++) {
        const ir_type *part = type->element ? type->element : type->fields[i];
        const char *value = type->element ? element : unset_value(body, part);
        bool is_vector = type->kind == IR_VECTOR;
        if (value)
            whole = body_value(body, "insert%s %s %s, %s %s, %s%zu",
                               is_vector ? "element" : "value", type->spelling, whole,
                               part->spelling, value, is_vector ? "i32 " : "", i);
    }
    return type->count ? whole : NULL;
}

void memory_write_birth(ir_body *body, const char *address) {
    const ir_instruction *alloca = body->is_users ? body_variable_at(body, address) : NULL;
    if (!alloca)
        return;
    const ir_type *type = type_of_variable(body, alloca);
    const char *value =
        alloca->symbol || type->size > LARGEST_UNSET_VALUE ? NULL : unset_value(body, type);
    if (alloca->symbol)
        body_write(body, "call void asm sideeffect \"sim.forget %s;\", \"~{memory}\"()" ACTS,
                   alloca->symbol);
    else if (value)
        body_write(body, "store %s %s, %s %s, align %zu", type->spelling, value,
                   pointer_to(body, type), alloca->result, stated_alignment(alloca->rest));
}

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
    if (array->kind != IR_ARRAY || array->count < 2 || !register_for(index.type) ||
        (is_number(index.value) && strtoull(index.value, NULL, 10) < array->count) ||
        !is_inner_array(body, base))
        return;
    body_write(
        body,
        "call void asm sideeffect \"sim.index.s%zu $0, %zu, \\22%s\\22;\", \"%s\"(%s %s)" ACTS,
        8 * index.type->size, array->count, name_of_array(body, base), register_for(index.type),
        index.type->spelling, index.value);
}

/* Accesses */

/* Whether an access there must stay as it is written. Other variables may go into registers. */
static bool is_kept(ir_body *body, const char *address) {
    const ir_instruction *variable = body_variable_at(body, address);
    return body->build->is_literal && (!variable || variable->symbol);
}

/* An empty instruction that seems to use the value and to touch all memory. */
static void pin(ir_body *body, const ir_type *type, const char *value) {
    const char *in = type ? register_for(type) : NULL, *spelling = type ? type->spelling : NULL;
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
    if (!(reads || writes) || load->uses != 1 || whole.value.type->kind != IR_VECTOR)
        return 0;
    ir_operands operands = ir_operands_read(body->module, load[1].rest);
    const ir_instruction *variable = body_variable_at(body, whole.address.value);
    if (!string_equal(operands.items[0].value, load->result) || (variable && !variable->symbol))
        return 0;
    const ir_type *element = whole.value.type->element;
    ir_operand index = operands.items[operands.count - 1];
    /* With its alignment kept, an optimiser may join the elements again, as a card's would. */
    size_t offset = element->size * (is_number(index.value) ? strtoul(index.value, NULL, 10) : 1);
    size_t align = stated_alignment(load->rest);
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
    if (kept)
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
        if (copies && is_kept(body, from.value))
            pin(body, piece, value);
        body_write(body, "store %s%s %s, %s", mode, piece->spelling, value,
                   piece_at(body, piece, target, to.type->space, i));
    }
}

void memory_write_block(ir_body *body, const ir_instruction *call, ir_operands args) {
    ir_operand to = args.items[0], from = args.items[1];
    bool copies = from.type->kind == IR_POINTER;
    bool keeps_source = copies && is_kept(body, from.value), keeps_target = is_kept(body, to.value);
    size_t size = is_number(args.items[2].value) ? strtoul(args.items[2].value, NULL, 10) : 0;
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
