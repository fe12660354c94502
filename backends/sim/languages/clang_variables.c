#include "backends/sim/languages/clang_variables.h"

#include <string.h>

enum { LARGEST_UNSET_VALUE = 256 };

void variables_survey(ir_body *body) {
    FOR_EACH (instruction, body->instructions) {
        if (!instruction_is(&instruction, "getelementptr"))
            continue;
        ir_operands steps = body_steps(body, &instruction);
        ir_instruction *variable = body_variable_at(body, steps.items[1].value);
        for (size_t i = 2; variable && i < steps.count; i++)
            variable->is_indexed |= !ir_is_number(steps.items[i].value);
    }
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
void variables_write_alloca(ir_body *body, ir_instruction *alloca) {
    rewriting *build = body->build;
    const ir_type *type = type_of_variable(body, alloca);
    if (!build->is_literal || !alloca->result || !body->is_users || !type->size ||
        !(type->has_array || alloca->is_indexed)) {
        body_copy(body, alloca);
        return;
    }
    alloca->symbol = arena_format(body->pool, "sim_private_%zu", build->private_arrays.count);
    ARENA_PUSH(body->pool, &build->private_arrays,
               (named_array){alloca->symbol, source_name(build, alloca->result), type,
                             ir_stated_alignment(alloca->rest)});
    body_write(body, "%s = call %s asm \"cvta.local.u64 $0, %s;\", \"=l\"()" COMPUTES,
               alloca->result, pointer_to(body, type), alloca->symbol);
}

/* NULL for a type that has no such value. The comment keeps the optimiser from merging it with
 * another, and `convergent` from moving it, so it keeps its line. */
static const char *unset_value(ir_body *body, const ir_type *type, const char *name) {
    const char *in = ir_register_for(type), *whole = "undef";
    if (in || ((type->kind == IR_INTEGER || type->kind == IR_REAL) && type->size < 4)) {
        const char *value = body_value(
            body,
            "call %s asm \"sim.unset.b%d $0, \\22%s\\22; // %zu\", \"=%s\"() convergent" COMPUTES,
            in ? type->spelling : "i32", type->size == 8 ? 64 : 32, name, body->out.length,
            in ? in : "r");
        if (type->kind == IR_INTEGER && !in)
            return body_value(body, "trunc i32 %s to %s", value, type->spelling);
        return in ? value
                  : body_value(body, "bitcast i16 %s to %s",
                               body_value(body, "trunc i32 %s to i16", value), type->spelling);
    }
    if (!type->size)
        return NULL;
    const char *element = type->element ? unset_value(body, type->element, name) : NULL;
    for (size_t i = 0; i < type->count; i++) {
        const ir_type *part = type->element ? type->element : type->fields[i];
        const char *value = type->element ? element : unset_value(body, part, name);
        bool is_vector = type->kind == IR_VECTOR;
        if (value)
            whole = body_value(body, "insert%s %s %s, %s %s, %s%zu",
                               is_vector ? "element" : "value", type->spelling, whole,
                               part->spelling, value, is_vector ? "i32 " : "", i);
    }
    return type->count ? whole : NULL;
}

void variables_write_birth(ir_body *body, const char *address) {
    const ir_instruction *alloca = body->is_users ? body_variable_at(body, address) : NULL;
    if (!alloca)
        return;
    const ir_type *type = type_of_variable(body, alloca);
    const char *value = alloca->symbol || type->size > LARGEST_UNSET_VALUE
                            ? NULL
                            : unset_value(body, type, source_name(body->build, alloca->result));
    if (alloca->symbol)
        body_write(body, "call void asm sideeffect \"sim.forget %s;\", \"~{memory}\"()" ACTS,
                   alloca->symbol);
    else if (value)
        body_write(body, "store %s %s, %s %s, align %zu", type->spelling, value,
                   pointer_to(body, type), alloca->result, ir_stated_alignment(alloca->rest));
}
