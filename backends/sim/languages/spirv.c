/* GLSL and SPIR-V. GLSL is compiled as for Vulkan, and never optimised. */
#include "backends/shared/glsl/compiler.h"
#include "backends/sim/spirv/module.h"

#include <stdlib.h>

enum { VULKAN_MINOR = 3 };

static bool find(char *name, size_t size, tl_error *err) {
    const char *compiler = glsl_compiler_name(err);
    if (compiler)
        string_copy(name, size, compiler);
    return compiler != NULL;
}

static bool translate(const translation_request *request, compiled_kernel *out, tl_error *err) {
    const kernel_source *source = request->source;
    out->info = function_info_unknown();
    if (source->language == LANGUAGE_SPIRV)
        return spirv_to_ptx(request, source->text, source->size, NULL, out, err);
    /* The compiler adds all of the text to the key. With no more in it, both widths share a module.
     */
    glsl_target target = {VULKAN_MINOR, .debug = true,
                          .key = source->cacheable ? &(digest){0} : NULL};
    arena pool = {0};
    glsl_lines lines = {0};
    text module = {0};
    bool ok = glsl_source_read(&pool, source, &lines, err) &&
              glsl_compile(&lines, &target, &module, &out->info.from_cache, &out->log, err) &&
              spirv_to_ptx(request, module.data, module.length, &lines, out, err);
    text_free(&module);
    free(lines.items);
    arena_free(&pool);
    return ok;
}

const front_end spirv_front_end = {
    .languages = LANGUAGE_BIT(LANGUAGE_GLSL) | LANGUAGE_BIT(LANGUAGE_SPIRV),
    .is_lockstep = true,
    .declares_coherence = true,
    .needs_all_at_barriers = true,
    .has_unoptimised_arrays = true,
    .find = find,
    .translate = translate,
};
