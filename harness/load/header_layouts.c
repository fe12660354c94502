#include "harness/load/header_layouts.h"

#include "harness/model/case_strides.h"

#include <stdlib.h>

const expr *header_name_stride(arena *pool, kernel *k, const char *name, tl_error *err) {
    stride_id id = {0};
    if (!stride_parse(k->op, name, &id, err))
        return NULL;
    int shared = k->buffers[id.tensor].same_as;
    if (k->op->tensors[shared].rank != k->op->tensors[id.tensor].rank) {
        error_set(err, "%s is written over %s, which has another shape: name that one's strides",
                  k->buffers[id.tensor].name, k->buffers[shared].name);
        return NULL;
    }
    id.tensor = shared;
    k->named_strides[id.tensor] |= 1U << id.dim;
    expr *e = arena_alloc(pool, 1, sizeof(*e));
    *e = *expr_variable(pool, VARIABLE_ANY_STRIDE);
    e->variable = stride_variable(id);
    return e;
}

/* A tensor's name stands for all its strides. */
static bool name_strides(arena *pool, kernel *k, const char *word, tl_error *err) {
    if (stride_is_meant(word))
        return header_name_stride(pool, k, word, err) != NULL;
    int tensor = op_tensor_index(k->op, word);
    for (int d = 0; d < (tensor < 0 ? 1 : k->op->tensors[tensor].rank); d++)
        if (!header_name_stride(pool, k, arena_format(pool, "stride(%s, %d)", word, d), err))
            return false;
    return true;
}

static bool allow_empty(kernel *k, const char *name, tl_error *err) {
    const char *sizes[OP_MAX_PARAMS];
    size_t count = 0;
    for (unsigned left = k->op->sizes; left; left &= left - 1) {
        sizes[count] = op_variable_name(k->op, __builtin_ctz(left));
        if (string_equal(sizes[count++], name)) {
            k->empty_sizes |= left & -left;
            return true;
        }
    }
    return error_unknown_name(err, "size", name, sizes, count);
}

bool header_read_layouts(arena *pool, const node *header, kernel *k, tl_error *err) {
    const node *strides = node_get(header, "strides"), *empty = node_get(header, "empty");
    string_list tensors = {0}, sizes = {0};
    bool ok = node_words(pool, strides, "strides", &tensors, err) &&
              node_words(pool, empty, "empty", &sizes, err);
    for (size_t i = 0; ok && strides && i < tensors.count; i++)
        ok = name_strides(pool, k, tensors.items[i], err) ||
             error_prefix(err, "%s: strides", strides->where);
    for (size_t i = 0; ok && empty && i < sizes.count; i++)
        ok = allow_empty(k, sizes.items[i], err) || error_prefix(err, "%s: empty", empty->where);
    free(tensors.items);
    free(sizes.items);
    return ok;
}
