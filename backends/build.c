/* What building does the same way on every backend. */
#include "backends/backend.h"
#include "source/compiler/compiler_options.h"
#include "source/dialect/dialect.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    kernel_source source;
    text translation;
    function_info signature;
    bool translated;
} prepared_source;

function_info function_info_unknown(void) {
    return (function_info){
        .param_count = -1, .registers = -1, .shared_bytes = -1, .spill_bytes = -1};
}

static bool prepare(const kernel_source *source, const device_info *target, prepared_source *out,
                    tl_error *err) {
    *out = (prepared_source){.source = *source, .signature = function_info_unknown()};
    kernel_source *native = &out->source;
    digest_add_string(&native->key, target->name);
    digest_add_string(&native->key, target->arch);
    digest_add_string(&native->key, target->driver);
    digest_add_string(&native->key, target->compiler);
    compiler_environment_add(&native->key);
    if (source->language != LANGUAGE_PORTABLE)
        return true;
    device_info chosen = *target;
    if (source->subgroup_size)
        chosen.subgroup_size = source->subgroup_size;
    if (!dialect_translate(source, &chosen, &out->translation, &out->signature, err))
        return false;
    out->translated = true;
    native->language = target->dialect_target;
    native->was_portable = true;
    native->text = out->translation.data;
    native->size = out->translation.length;
    native->entry = native->language == LANGUAGE_GLSL ? NULL : out->signature.entry;
    native->macro_count = 0;
    digest_add(&native->key, native->text, native->size);
    return true;
}

/* The dialect's own signature says more than the compiler can, and the same on every backend. */
static void finish(prepared_source *prepared, function_info *info) {
    if (prepared->translated) {
        const function_info *signature = &prepared->signature;
        memcpy(info->entry, signature->entry, sizeof(info->entry));
        memcpy(info->params, signature->params, sizeof(info->params));
        info->param_count = signature->param_count;
        info->has_hardware_tiles = signature->has_hardware_tiles;
        info->binds_by_kind = false;
    }
    text_free(&prepared->translation);
}

device_function *device_build(device *dev, const kernel_source *source, function_info *info,
                              text *log, tl_error *err) {
    prepared_source prepared;
    device_function *function = NULL;
    *info = function_info_unknown();
    if (prepare(source, &dev->info, &prepared, err))
        function = dev->api->build(dev, &prepared.source, info, log, err);
    finish(&prepared, info);
    return function;
}

bool backend_compile(const backend *api, const device_info *target, const kernel_source *source,
                     function_info *info, text *log, tl_error *err) {
    prepared_source prepared;
    *info = function_info_unknown();
    bool ok = prepare(source, target, &prepared, err) &&
              api->compile(target, &prepared.source, info, log, err);
    finish(&prepared, info);
    return ok;
}
