#include "backends/sim/spirv/code.h"

#include <stdlib.h>

void code_add(ptx_code *code, step_kind kind, const char *pattern, size_t result_count,
              const scalar *operands, size_t count) {
    code_step step = {kind, (uint8_t)result_count, (uint8_t)count, .place = code->place,
                      .pattern = pattern};
    for (size_t i = 0; i < count; i++) {
        bool needs_register = kind != STEP_COPY && operands[i].type == AS_BOOL;
        step.operands[i] = needs_register ? code_in_register(code, operands[i]) : operands[i];
    }
    ARRAY_PUSH(&code->steps, step);
}

scalar code_compute(ptx_code *code, scalar_type type, const char *pattern, const scalar *sources,
                    size_t count) {
    scalar operands[MOST_OPERANDS] = {code_register(code, type)};
    for (size_t i = 0; i < count; i++)
        operands[1 + i] = sources[i];
    code_add(code, STEP_PURE, pattern, 1, operands, 1 + count);
    return operands[0];
}

void code_copy(ptx_code *code, scalar to, scalar from) {
    code_add(code, STEP_COPY, to.type == AS_BOOL ? "mov.pred" : "mov.b#", 1, (scalar[]){to, from},
             2);
}

scalar code_in_register(ptx_code *code, scalar value) {
    if (!value.is_constant)
        return value;
    scalar held = code_register(code, value.type);
    code_copy(code, held, value);
    return held;
}

void code_flow(ptx_code *code, step_kind kind, uint32_t label, scalar condition) {
    code_add(code, kind, "", 0, &condition, kind == STEP_JUMP_IF || kind == STEP_JUMP_UNLESS);
    code->steps.items[code->steps.count - 1].label = label;
}

static uint32_t number_in(string_list *list, const char *name) {
    int found = string_list_find(list, name);
    if (found >= 0)
        return (uint32_t)found + 1;
    ARRAY_PUSH(list, name);
    return (uint32_t)list->count;
}

void code_move_to(ptx_code *code, const char *file, uint32_t line, uint32_t caller) {
    code_place place = {number_in(&code->files, file), line, caller,
                        caller ? code->places.items[caller - 1].depth + 1 : 0};
    const code_place *now = code->place ? &code->places.items[code->place - 1] : NULL;
    if (now && now->file == place.file && now->line == line && now->caller == caller)
        return;
    ARRAY_PUSH(&code->places, place);
    code->place = (uint32_t)code->places.count;
}

void code_free(ptx_code *code) {
    free(code->steps.items);
    free(code->places.items);
    free(code->files.items);
    text_free(&code->globals);
    text_free(&code->parameters);
    text_free(&code->locals);
}
