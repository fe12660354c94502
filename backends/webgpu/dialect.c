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

/* WebGPU allows one variable a binding, so each view of a tensor gets its own. It does not let one
 * launch bind a buffer both as read-only and as written, so none is read-only. */
static void separate_views(const spirv_module *module, webgpu_function *function, text *out) {
    text_append_bytes(out, module->words, SPIRV_HEADER_WORDS * sizeof(uint32_t));
    SPIRV_EACH(at, module) {
        if (spirv_op(at) == SpvOpDecorate && spirv_word(at, 2) == SpvDecorationBinding) {
            uint32_t number = (uint32_t)function->bindings.count;
            if (spirv_operand(module, at, 1)->used)
                ARRAY_PUSH(&function->bindings, (webgpu_binding){0, number, WGPU_BINDING_STORAGE,
                                                                 HOLDS_TENSOR, spirv_word(at, 3)});
            const uint32_t words[] = {at[0], spirv_word(at, 1), SpvDecorationBinding, number};
            text_append_bytes(out, words, sizeof(words));
        } else if (!limits_access(at)) {
            text_append_bytes(out, at, spirv_length(at) * sizeof(*at));
        }
    }
}

static bool create(webgpu_device *dev, arena *pool, const spirv_module *compiled,
                   webgpu_function *function, tl_error *err) {
    text separated = {0}, patched = {0};
    spirv_module module;
    separate_views(compiled, function, &separated);
    spirv_changes changes = {.watch_loops =
                                 dev->watches_loops &&
                                 loop_cap_needs_watch(&dev->base, spirv_has_loops(compiled)),
                             .watch_binding = webgpu_bind_watch(function)};
    bool ok = spirv_parse(pool, separated.data, separated.length, NULL, &module, err);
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
    return ok;
}

bool webgpu_build_dialect(webgpu_device *dev, const kernel_source *source,
                          webgpu_function *function, function_info *info, text *log,
                          tl_error *err) {
    glsl_target target = {VULKAN_MINOR, .key = source->cacheable ? &source->key : NULL};
    kernel_source marked = *source;
    marked.macros = &(source_macro){"TL_WEBGPU", "1"};
    marked.macro_count = 1;
    arena pool = {0};
    glsl_lines lines = {0};
    text compiled = {0};
    spirv_module module;
    bool ok = glsl_source_read(&pool, &marked, &lines, err) &&
              glsl_compile(&lines, &target, &compiled, &info->from_cache, log, err) &&
              webgpu_examine(&pool, &compiled, source, &module, function, info, err) &&
              create(dev, &pool, &module, function, err);
    text_free(&compiled);
    free(lines.items);
    arena_free(&pool);
    return ok;
}
