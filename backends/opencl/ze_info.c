/* The YAML in which a binary for Intel's GPUs describes its kernels. */
#include "backends/opencl/opencl.h"
#include "backends/shared/opencl_c/opencl_c.h"
#include "backends/shared/toolchain/toolchain.h"

#include <stdlib.h>
#include <string.h>
#include <yaml.h>

/* A place in the document. What is absent has no node, and reads as empty. */
typedef struct {
    yaml_document_t *document;
    const yaml_node_t *node;
} place;

static const char *text_of(place at) {
    return at.node && at.node->type == YAML_SCALAR_NODE ? (const char *)at.node->data.scalar.value
                                                        : "";
}

static int64_t number_of(place at) {
    return strtoll(text_of(at), NULL, 10);
}

static size_t length_of(place list) {
    return list.node && list.node->type == YAML_SEQUENCE_NODE
               ? (size_t)(list.node->data.sequence.items.top - list.node->data.sequence.items.start)
               : 0;
}

static place follow(place from, int id) {
    return (place){from.document, yaml_document_get_node(from.document, id)};
}

static place item(place list, size_t index) {
    return follow(list, index < length_of(list) ? list.node->data.sequence.items.start[index] : 0);
}

static place member(place map, const char *key) {
    if (map.node && map.node->type == YAML_MAPPING_NODE)
        for (const yaml_node_pair_t *pair = map.node->data.mapping.pairs.start;
             pair < map.node->data.mapping.pairs.top; pair++)
            if (string_equal(text_of(follow(map, pair->key)), key))
                return follow(map, pair->value);
    return follow(map, 0);
}

static place item_where(place list, const char *key, const char *value) {
    size_t at = 0;
    while (at < length_of(list) && !string_equal(text_of(member(item(list, at), key)), value))
        at++;
    return item(list, at);
}

/* Its type is written "NAME;BYTES". */
static bool read_param(place arg, int index, function_info *info, tl_error *err) {
    const char *space = text_of(member(arg, "address_qualifier"));
    char type[256];
    string_copy(type, sizeof(type), text_of(member(arg, "type_name")));
    char *size = strrchr(type, ';');
    if (size)
        *size++ = '\0';
    param_kind passed = string_equal(space, "__local")     ? PARAM_SHARED
                        : string_equal(space, "__private") ? PARAM_OPAQUE
                                                           : PARAM_BUFFER;
    if (!opencl_c_describe_param(index, passed, type, text_of(member(arg, "name")), info, err))
        return false;
    if (size && info->params[index].kind == PARAM_OPAQUE && !info->params[index].size)
        info->params[index].size = strtoul(size, NULL, 10);
    return true;
}

static void read_resources(place kernel, function_info *info) {
    place needs = member(kernel, "execution_env");
    for (size_t axis = 0; axis < 3; axis++)
        info->local[axis] =
            (uint32_t)number_of(item(member(needs, "required_work_group_size"), axis));
    info->registers = number_of(member(needs, "grf_count"));
    info->shared_bytes = number_of(member(needs, "slm_size"));
    info->spill_bytes = number_of(
        member(item_where(member(kernel, "per_thread_memory_buffers"), "type", "scratch"), "size"));
}

static bool read_kernel(place root, const char *entry, function_info *info, tl_error *err) {
    place kernels = member(root, "kernels");
    string_list names = {0};
    size_t chosen = 0;
    for (size_t i = 0; i < length_of(kernels); i++) {
        const char *name = text_of(member(item(kernels, i), "name"));
        if (!string_equal(name, "Intel_Symbol_Table_Void_Program")) /* holds what no kernel does */
            ARRAY_PUSH(&names, name);
    }
    const char *name =
        entry_choose(entry, &names, &chosen, err) && names.items ? names.items[chosen] : NULL;
    free(names.items);
    if (!name)
        return false;
    string_copy(info->entry, sizeof(info->entry), name);
    read_resources(item_where(kernels, "name", name), info);
    place args = member(item_where(member(root, "kernels_misc_info"), "name", name), "args_info");
    bool ok = opencl_c_count_params(length_of(args), info, err);
    for (int i = 0; ok && i < info->param_count; i++)
        ok = read_param(item(args, (size_t)i), i, info, err);
    return ok;
}

bool ze_info_read(const unsigned char *yaml, size_t size, const char *entry, function_info *info,
                  tl_error *err) {
    yaml_parser_t parser;
    yaml_document_t document;
    if (!yaml_parser_initialize(&parser))
        return error_set_kind(err, ERROR_NO_MEMORY, "cannot start the YAML parser");
    yaml_parser_set_input_string(&parser, yaml, strnlen((const char *)yaml, size));
    bool ok = yaml_parser_load(&parser, &document);
    yaml_parser_delete(&parser);
    if (!ok)
        return error_set_kind(err, ERROR_UNAVAILABLE, "cannot read what ocloc says of the kernel");
    ok = read_kernel((place){&document, yaml_document_get_root_node(&document)}, entry, info, err);
    yaml_document_delete(&document);
    return ok;
}
