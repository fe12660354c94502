#include "harness/worker/build_message.h"

#include <string.h>

static void pack_string(text *out, const char *string) {
    text_append_bytes(out, string, strlen(string) + 1);
}

void build_message_pack(const kernel_text *source, const build_spec *build, dtype type,
                        const device_info *target, text *out) {
    build_request request = {.language = source->language,
                             .dtype = type,
                             .size = source->size,
                             .macro_count = build->macro_count,
                             .include_count = source->include_count,
                             .option_count = source->option_count,
                             .constant_count = build->constant_count,
                             .local = {build->local[0], build->local[1], build->local[2]},
                             .subgroup_size = build->subgroup_size,
                             .pointer_args = build->pointer_args,
                             .cacheable = source->cacheable,
                             .key = build->key};
    if (target) {
        string_copy(request.backend, sizeof(request.backend), target->backend);
        string_copy(request.arch, sizeof(request.arch), target->arch);
    }
    text_append_bytes(out, &request, sizeof(request));
    for (size_t i = 0; i < build->constant_count; i++) {
        spec_constant constant = {build->constants[i].id, build->constants[i].value};
        text_append_bytes(out, &constant, sizeof(constant));
    }
    text_append_bytes(out, source->text, source->size);
    pack_string(out, "");
    pack_string(out, source->path);
    pack_string(out, build->entry);
    pack_string(out, source->compiler ? source->compiler : "");
    for (size_t i = 0; i < build->macro_count; i++) {
        pack_string(out, build->macro_names[i]);
        pack_string(out, build->macro_values[i]);
    }
    for (size_t i = 0; i < source->include_count; i++)
        pack_string(out, source->include_folders[i]);
    for (size_t i = 0; i < source->option_count; i++)
        pack_string(out, source->options[i]);
}

bool build_message_unpack(arena *pool, const text *body, build_request *request,
                          kernel_source *source, tl_error *err) {
    const build_request *r = request;
    if (body->length < sizeof(*r))
        return error_set(err, "a build request is cut short");
    memcpy(request, body->data, sizeof(*r));
    if ((unsigned)r->language >= LANGUAGE_COUNT || (unsigned)r->dtype >= DTYPE_COUNT ||
        r->backend[sizeof(r->backend) - 1] || r->arch[sizeof(r->arch) - 1])
        return error_set(err, "a build request is damaged");
    size_t most = body->length;
    if (r->size > most || r->macro_count > most || r->include_count > most ||
        r->option_count > most || r->constant_count > most ||
        sizeof(*r) + r->constant_count * sizeof(spec_constant) + r->size >= most)
        return error_set(err, "a build request is cut short");
    const char *constants = body->data + sizeof(*r), *end = body->data + body->length;
    const char *contents = constants + r->constant_count * sizeof(spec_constant);
    size_t count = 3 + 2 * r->macro_count + r->include_count + r->option_count;
    const char **strings = arena_alloc(pool, count, sizeof(const char *));
    const char *next = contents + r->size + 1;
    for (size_t i = 0; i < count; i++, next += strlen(next) + 1) {
        if (next >= end)
            return error_set(err, "a build request is cut short");
        strings[i] = next;
    }
    source_macro *macros = arena_alloc(pool, r->macro_count, sizeof(*macros));
    for (size_t i = 0; i < r->macro_count; i++)
        macros[i] = (source_macro){strings[3 + 2 * i], strings[4 + 2 * i]};
    *source = (kernel_source){.language = r->language,
                              .path = strings[0],
                              .text = contents,
                              .size = r->size,
                              .entry = *strings[1] ? strings[1] : NULL,
                              .compiler = *strings[2] ? strings[2] : NULL,
                              .dtype = r->dtype,
                              .macros = macros,
                              .macro_count = r->macro_count,
                              .include_folders = strings + 3 + 2 * r->macro_count,
                              .include_count = r->include_count,
                              .options = strings + count - r->option_count,
                              .option_count = r->option_count,
                              .constants = (const spec_constant *)constants,
                              .constant_count = r->constant_count,
                              .local = {r->local[0], r->local[1], r->local[2]},
                              .subgroup_size = r->subgroup_size,
                              .pointer_args = r->pointer_args,
                              .cacheable = r->cacheable,
                              .key = r->key};
    return true;
}
