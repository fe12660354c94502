/* The portable dialect, as GLSL and then as SPIR-V that wgpu-native can read. */
#include "backends/shared/glsl/compiler.h"
#include "backends/webgpu/device.h"

#include <stdlib.h>

enum { VULKAN_MINOR = 1 }; /* its reader knows no later SPIR-V */

static bool limits_access(spirv_instruction at) {
    uint32_t op = spirv_op(at), decoration = spirv_word(at, op == SpvOpDecorate ? 2 : 3);
    return (op == SpvOpDecorate || op == SpvOpMemberDecorate) &&
           (decoration == SpvDecorationNonWritable || decoration == SpvDecorationNonReadable);
}

static bool is_input(const spirv_module *module, const spirv_id *variable) {
    const spirv_id *pointer = spirv_operand(module, variable->definition, 1);
    const spirv_id *block = spirv_operand(module, pointer->definition, 3);
    SPIRV_EACH(at, module) {
        if (spirv_op(at) == SpvOpMemberDecorate && spirv_operand(module, at, 1) == block &&
            spirv_word(at, 3) == SpvDecorationNonWritable)
            return true;
    }
    return false;
}

/* WebGPU allows one variable a binding, so each view of a tensor gets its own. It does not let one
 * launch bind a buffer both as read-only and as written, so with `may_share` none is read-only. */
static void separate_views(const spirv_module *module, bool may_share, webgpu_function *function,
                           text *out) {
    text_append_bytes(out, module->words, SPIRV_HEADER_WORDS * sizeof(uint32_t));
    SPIRV_EACH(at, module) {
        if (spirv_op(at) == SpvOpDecorate && spirv_word(at, 2) == SpvDecorationBinding) {
            const spirv_id *variable = spirv_operand(module, at, 1);
            webgpu_binding view = {0, (uint32_t)function->bindings.count, WGPU_BINDING_STORAGE,
                                   HOLDS_TENSOR, spirv_word(at, 3)};
            SPIRV_EMIT(out, SpvOpDecorate, at[1], SpvDecorationBinding, view.number);
            if (!may_share && is_input(module, variable)) {
                SPIRV_EMIT(out, SpvOpDecorate, at[1], SpvDecorationNonWritable);
                view.type = WGPU_BINDING_READ_ONLY;
            }
            if (variable->used)
                ARRAY_PUSH(&function->bindings, view);
        } else if (!limits_access(at)) {
            text_append_bytes(out, at, spirv_length(at) * sizeof(*at));
        }
    }
}

static bool create(webgpu_device *dev, const text *spirv, bool may_share, webgpu_function *function,
                   tl_error *err) {
    arena pool = {0};
    text separated = {0}, patched = {0};
    spirv_module module;
    if (!spirv_parse(&pool, spirv->data, spirv->length, NULL, &module, err)) {
        arena_free(&pool);
        return false;
    }
    separate_views(&module, may_share, function, &separated);
    spirv_changes changes = {.watch_loops =
                                 dev->watches_loops &&
                                 loop_cap_needs_watch(&dev->base, spirv_has_loops(&module)),
                             .watch_binding = webgpu_bind_watch(function)};
    bool ok = spirv_parse(&pool, separated.data, separated.length, NULL, &module, err);
    if (ok) {
        spirv_patch(&module, &changes, &patched);
        wgpu_spirv_source code = {{.type = WGPU_SOURCE_SPIRV},
                                  (uint32_t)(patched.length / sizeof(uint32_t)),
                                  patched.data};
        webgpu_program program = {&code, .is_trusted = true, .entry = module.entry_name};
        ok = webgpu_pipeline_create(dev, &program, function, err);
    }
    text_free(&separated);
    text_free(&patched);
    arena_free(&pool);
    return ok;
}

bool webgpu_allow_sharing(webgpu_device *dev, webgpu_function *function, tl_error *err) {
    webgpu_function *other = xcalloc(1, sizeof(*other));
    other->shader = function->shader;
    other->has_uniform_block = function->has_uniform_block;
    bool ok = create(dev, &function->spirv, true, other, err);
    if (ok) {
        webgpu_function old = *function;
        *function = *other;
        *other = old;
    }
    webgpu_unload(&dev->base, (device_function *)other);
    return ok;
}

bool webgpu_build_dialect(webgpu_device *dev, const kernel_source *source,
                          webgpu_function *function, function_info *info, text *log,
                          tl_error *err) {
    glsl_target target = {VULKAN_MINOR, .key = source->cacheable ? &source->key : NULL};
    kernel_source marked = *source;
    const source_macro macros[] = {{"TL_WEBGPU", "1"},
                                   {"TL_WEBGPU_F16", dev->base.info.has_f16 ? "1" : "0"},
                                   {"TL_WEBGPU_ROUNDS_PAIRS", dev->rounds_pairs ? "1" : "0"},
                                   {"TL_WEBGPU_KEEPS_HALVES", dev->keeps_halves ? "1" : "0"}};
    marked.macros = macros;
    marked.macro_count = COUNT_OF(macros);
    arena pool = {0};
    glsl_lines lines = {0};
    text compiled = {0};
    spirv_module module;
    bool ok = glsl_source_read(&pool, &marked, &lines, err) &&
              glsl_compile(&lines, &target, &compiled, &info->from_cache, log, err) &&
              webgpu_examine(&pool, &compiled, source, &module, function, info, err);
    if (ok) {
        webgpu_compute_nonfinite(&module, &function->spirv);
        ok = create(dev, &function->spirv, false, function, err);
    }
    text_free(&compiled);
    free(lines.items);
    arena_free(&pool);
    return ok;
}
