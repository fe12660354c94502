#include "backends/shared/wgsl/relabel.h"

#include <stdlib.h>
#include <string.h>

const wgsl_resource *wgsl_resource_of(const wgsl_outline *outline, const spirv_id *variable) {
    for (size_t i = 0;
         spirv_op(variable->definition) == SpvOpVariable && i < outline->resources.count; i++)
        if (string_equal(outline->resources.items[i].name, variable->name))
            return &outline->resources.items[i];
    return NULL;
}

static void write_string(uint32_t id, const char *string, text *out) {
    size_t length = strlen(string), words = length / sizeof(uint32_t) + 1;
    const uint32_t head[] = {(uint32_t)(2 + words) << SpvWordCountShift | SpvOpString, id};
    text_append_bytes(out, head, sizeof(head));
    text_append_bytes(out, string, length);
    text_append_bytes(out, (const char[4]){0}, words * sizeof(uint32_t) - length);
}

/* Gives the last word of a decoration. */
static uint32_t rebind(const spirv_module *module, const wgsl_outline *outline,
                       spirv_instruction at) {
    const wgsl_resource *resource = wgsl_resource_of(outline, spirv_operand(module, at, 1));
    return resource && spirv_word(at, 2) == SpvDecorationBinding         ? resource->tensor
           : resource && spirv_word(at, 2) == SpvDecorationDescriptorSet ? 0
                                                                         : spirv_word(at, 3);
}

/* WGSL promises that, and wgpu-native leaves it out. `zero` is an id that is free. */
static void write_zeroed_variable(const spirv_module *module, spirv_instruction at, uint32_t zero,
                                  text *out) {
    uint32_t type = spirv_word(spirv_operand(module, at, 1)->definition, 3);
    const uint32_t constant[] = {3 << SpvWordCountShift | SpvOpConstantNull, type, zero};
    const uint32_t variable[] = {5 << SpvWordCountShift | SpvOpVariable, at[1], at[2], at[3], zero};
    text_append_bytes(out, constant, sizeof(constant));
    text_append_bytes(out, variable, sizeof(variable));
}

void wgsl_relabel(const spirv_module *module, const wgsl_text *source, const wgsl_outline *outline,
                  text *out) {
    string_list files = {0}; /* the n-th gets the id module->bound + n */
    FOR_EACH (place, source->places)
        if (string_list_find(&files, place.file) < 0)
            ARRAY_PUSH(&files, place.file);
    uint32_t bound = module->bound + (uint32_t)files.count;
    text_append_bytes(out, module->words, SPIRV_HEADER_WORDS * sizeof(uint32_t));
    SPIRV_EACH(at, module) {
        uint32_t op = spirv_op(at), words[4] = {at[0], spirv_word(at, 1), spirv_word(at, 2)};
        if (op == SpvOpString) {
            for (size_t i = 0; i < files.count; i++)
                write_string(module->bound + (uint32_t)i, files.items[i], out);
        } else if (op == SpvOpLine) {
            wgsl_place place = wgsl_place_of(source, words[2]);
            words[1] = module->bound + (uint32_t)string_list_find(&files, place.file);
            words[2] = (uint32_t)place.number;
            text_append_bytes(out, words, sizeof(words));
        } else if (op == SpvOpDecorate && spirv_length(at) == COUNT_OF(words)) {
            words[3] = rebind(module, outline, at);
            text_append_bytes(out, words, sizeof(words));
        } else if (op == SpvOpVariable && spirv_word(at, 3) == SpvStorageClassWorkgroup) {
            write_zeroed_variable(module, at, bound++, out);
        } else if (op != SpvOpSource && op != SpvOpSourceContinued) {
            text_append_bytes(out, at, spirv_length(at) * sizeof(*at));
        }
    }
    memcpy(out->data + 3 * sizeof(bound), &bound, sizeof(bound));
    free(files.items);
}
