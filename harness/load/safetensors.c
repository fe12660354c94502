#include "harness/load/safetensors.h"

#include <stdlib.h>
#include <string.h>

/* The format's own limit. */
enum { SIZE_BYTES = 8, LONGEST_HEADER = 100000000, SHOWN_NAMES = 3 };

json_t *safetensors_member(json_t *tensors, const char *name, tl_error *err) {
    size_t count = json_object_size(tensors);
    if (name ? json_object_get(tensors, name) != NULL : count == 1)
        return name ? json_object_get(tensors, name)
                    : json_object_iter_value(json_object_iter(tensors));
    string_list names = {0};
    text some = {0};
    for (void *at = json_object_iter(tensors); at; at = json_object_iter_next(tensors, at)) {
        ARRAY_PUSH(&names, json_object_iter_key(at));
        if (names.count <= SHOWN_NAMES)
            text_printf(&some, "%s%.100s", some.length ? ", " : ", such as ",
                        json_object_iter_key(at));
    }
    if (name && count)
        error_unknown_name(err, "tensor", name, names.items, names.count);
    else
        error_set(err, "it holds %zu tensors%s%s", count, text_string(&some),
                  count ? ": say which, as FILE:NAME" : "");
    free(names.items);
    text_free(&some);
    return NULL;
}

static bool read_type(const json_t *entry, tensor_layout *out, tl_error *err) {
    const char *code = json_get_text(entry, "dtype");
    for (out->type = DTYPES; out->type->name; out->type++)
        if (string_equal(out->type->safetensors, code))
            return true;
    return error_set(err, "cannot use elements of the type '%.40s'", code);
}

static bool is_counts(const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!json_is_integer(json_array_get(list, i)) ||
            json_integer_value(json_array_get(list, i)) < 0)
            return false;
    return json_is_array(list);
}

static bool read_entry(const json_t *entry, size_t data_start, tensor_layout *out, tl_error *err) {
    const json_t *shape = json_object_get(entry, "shape");
    const json_t *offsets = json_object_get(entry, "data_offsets");
    if (!is_counts(shape) || !is_counts(offsets) || json_array_size(offsets) != 2)
        return error_set(err, "its header is damaged: the tensor lacks a shape or data_offsets");
    if (!read_type(entry, out, err))
        return false;
    for (size_t i = 0; i < json_array_size(shape); i++)
        if (!tensor_layout_add_dim(out, json_integer_value(json_array_get(shape, i)), err))
            return false;
    json_int_t begin = json_integer_value(json_array_get(offsets, 0));
    json_int_t given = json_integer_value(json_array_get(offsets, 1)) - begin;
    json_int_t needed = (json_int_t)tensor_layout_bytes(out);
    out->offset = data_start + (size_t)begin;
    return given == needed ||
           error_set(
               err,
               "its header is damaged: the shape takes %lld bytes, but data_offsets gives %lld",
               needed, given);
}

bool safetensors_parse(const void *bytes, size_t length, const char *name, tensor_layout *out,
                       tl_error *err) {
    *out = (tensor_layout){.count = 1};
    if (length <= SIZE_BYTES)
        return error_set(err, "it is truncated inside its header");
    const char *start = (const char *)bytes + SIZE_BYTES;
    uint64_t size = stored_bits(bytes, SIZE_BYTES, false);
    if (*start != '{' || size > LONGEST_HEADER)
        return error_set(err, "it does not start as a .safetensors file does");
    if (size > length - SIZE_BYTES)
        return error_set(err, "it is truncated inside its header");
    json_error_t problem;
    json_t *header = json_loadb(start, size, JSON_REJECT_DUPLICATES, &problem);
    if (!header)
        return error_set(err, "its header is damaged: %s", problem.text);
    json_object_del(header, "__metadata__");
    const json_t *entry = safetensors_member(header, name, err);
    bool ok = entry && read_entry(entry, SIZE_BYTES + size, out, err) &&
              tensor_layout_fits(out, length, err);
    json_decref(header);
    return ok;
}
