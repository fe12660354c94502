/* WGSL, as the SPIR-V that wgpu-native makes of it when it is told to check no index. */
#include "backends/shared/wgsl/compiler.h"
#include "backends/sim/spirv/module.h"

#include <stdio.h>

static bool find(char *name, size_t size, tl_error *err) {
    arena pool = {0};
    bool found = wgpu_find(&pool, err) != NULL;
    if (found)
        snprintf(name, size, "wgpu-native %d", WGPU_MAJOR_VERSION);
    arena_free(&pool);
    return found;
}

static bool translate(const translation_request *request, compiled_kernel *out, tl_error *err) {
    arena pool = {0};
    wgsl_shader shader = {0};
    kernel_source specialized = *request->source;
    specialized.constant_count = 0;
    translation_request of_spirv = *request;
    of_spirv.source = &specialized;
    out->info = function_info_unknown();
    bool ok = wgsl_compile(&pool, request->source, &shader, &out->log, err) &&
              spirv_to_ptx(&of_spirv, shader.spirv.data, shader.spirv.length, NULL, out, err);
    text_free(&shader.spirv);
    arena_free(&pool);
    return ok;
}

const front_end wgsl_front_end = {
    .languages = LANGUAGE_BIT(LANGUAGE_WGSL),
    .is_lockstep = true,
    .declares_coherence = true,
    .needs_all_at_barriers = true,
    .has_unoptimised_arrays = true,
    .find = find,
    .translate = translate,
};
