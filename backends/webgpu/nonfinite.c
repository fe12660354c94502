/* wgpu-native refuses a constant that is infinite or NaN, as WGSL does. GLSL's compilers make one
 * wherever they can fold an expression, so each function gets to compute these from their bits. */
#include "backends/webgpu/device.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const spirv_module *module;
    bool *is_computed;              /* by id */
    uint32_t uint_type, float_type; /* new ids */
    uint32_t bound;
    text globals, prologue; /* what comes before the first function, and what starts each */
} rewriting;

/* 0 for any but a constant of f32 or f64. */
static double value_of(const spirv_module *module, spirv_instruction at) {
    spirv_instruction type = spirv_operand(module, at, 1)->definition;
    if (spirv_op(at) != SpvOpConstant || spirv_op(type) != SpvOpTypeFloat)
        return 0;
    const uint32_t words[] = {spirv_word(at, 3), spirv_word(at, 4)};
    float narrow = 0;
    double wide = 0;
    memcpy(&narrow, words, sizeof(narrow));
    memcpy(&wide, words, sizeof(wide));
    return spirv_word(type, 2) == 32 ? narrow : spirv_word(type, 2) == 64 ? wide : 0;
}

static void compute_scalar(rewriting *r, spirv_instruction at) {
    uint32_t bits = spirv_word(at, 3), constant = r->bound++;
    if (spirv_length(at) == 4) {
        SPIRV_EMIT(&r->prologue, SpvOpBitcast, at[1], at[2], constant);
    } else {
        float narrow = (float)value_of(r->module, at);
        memcpy(&bits, &narrow, sizeof(bits));
        SPIRV_EMIT(&r->prologue, SpvOpBitcast, r->float_type, r->bound, constant);
        SPIRV_EMIT(&r->prologue, SpvOpFConvert, at[1], at[2], r->bound);
        r->bound++;
    }
    SPIRV_EMIT(&r->globals, SpvOpConstant, r->uint_type, constant, bits);
}

static void compute_composite(rewriting *r, spirv_instruction at) {
    uint32_t first = SpvOpCompositeConstruct | spirv_length(at) << SpvWordCountShift;
    text_append_bytes(&r->prologue, &first, sizeof(first));
    text_append_bytes(&r->prologue, at + 1, (spirv_length(at) - 1) * sizeof(*at));
}

static bool *mark_of(const rewriting *r, spirv_instruction at, uint32_t index) {
    return &r->is_computed[spirv_operand(r->module, at, index) - r->module->ids];
}

static bool has_computed_part(const rewriting *r, spirv_instruction at) {
    for (uint32_t i = 3; spirv_op(at) == SpvOpConstantComposite && i < spirv_length(at); i++)
        if (*mark_of(r, at, i))
            return true;
    return false;
}

/* False if the instruction can stay as it is. */
static bool move_to_prologue(rewriting *r, spirv_instruction at) {
    if (!isfinite(value_of(r->module, at)))
        compute_scalar(r, at);
    else if (has_computed_part(r, at))
        compute_composite(r, at);
    else
        return false;
    *mark_of(r, at, 2) = true;
    return true;
}

/* Each function defines the constants' own ids again, and two types may be declared twice. That is
 * no SPIR-V for a driver, but wgpu-native reads each function afresh, and writes its own. */
void webgpu_compute_nonfinite(const spirv_module *module, text *out) {
    rewriting r = {module, xcalloc(module->bound, sizeof(bool)), .uint_type = module->bound,
                   .float_type = module->bound + 1, .bound = module->bound + 2};
    SPIRV_EMIT(&r.globals, SpvOpTypeInt, r.uint_type, 32, 0);
    SPIRV_EMIT(&r.globals, SpvOpTypeFloat, r.float_type, 32);
    text_append_bytes(out, module->words, SPIRV_HEADER_WORDS * sizeof(uint32_t));
    bool in_functions = false, awaits_prologue = false;
    SPIRV_EACH(at, module) {
        uint32_t op = spirv_op(at);
        if (op == SpvOpFunction && r.prologue.length) {
            if (!in_functions)
                text_append_bytes(out, r.globals.data, r.globals.length);
            in_functions = awaits_prologue = true;
        } else if (awaits_prologue && op != SpvOpFunctionParameter && op != SpvOpLabel &&
                   op != SpvOpVariable) {
            text_append_bytes(out, r.prologue.data, r.prologue.length);
            awaits_prologue = false;
        }
        if (!move_to_prologue(&r, at))
            text_append_bytes(out, at, spirv_length(at) * sizeof(*at));
    }
    memcpy(out->data + 3 * sizeof(r.bound), &r.bound, sizeof(r.bound));
    text_free(&r.globals);
    text_free(&r.prologue);
    free(r.is_computed);
}
