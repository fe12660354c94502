#include "harness/model/tensor_types.h"

#include <stdlib.h>
#include <string.h>

static const tensor_types OPS_OWN = {0};

dtype tensor_type(const op_spec *op, const tensor_types *types, dtype of_case, int tensor) {
    const tensor_spec *spec = &op->tensors[tensor];
    if (types->given >> tensor & 1)
        return types->of[tensor] == DTYPE_OF_CASE ? of_case : types->of[tensor];
    return spec->has_own_dtype ? spec->dtype : of_case;
}

unsigned tensor_types_differ(const op_spec *op, const tensor_types *a, const tensor_types *b,
                             dtype of_case) {
    unsigned found = 0;
    for (int i = 0; i < op->tensor_count; i++)
        if (tensor_type(op, a, of_case, i) != tensor_type(op, b ? b : &OPS_OWN, of_case, i))
            found |= 1U << i;
    return found;
}

void tensor_types_format(const op_spec *op, const tensor_types *types, dtype of_case, text *out) {
    for (unsigned left = tensor_types_differ(op, types, NULL, of_case); left; left &= left - 1) {
        int i = __builtin_ctz(left);
        text_printf(out, "%s=%s%s", op->tensors[i].def->name,
                    DTYPES[tensor_type(op, types, of_case, i)].name, left & (left - 1) ? "," : "");
    }
}

static bool unknown_tensor(const op_spec *op, const char *name, tl_error *err) {
    const char *names[MAX_TENSORS];
    for (int i = 0; i < op->tensor_count; i++)
        names[i] = op->tensors[i].def->name;
    return error_unknown_name(err, "tensor", name, names, (size_t)op->tensor_count);
}

/* A reference in C reads bytes as they are stored, and so does `accepts` its outputs. */
static bool is_read_as_stored(const op_spec *op, int tensor, const dtype_info *usual) {
    bool is_bytes = !usual->is_float && !usual->is_bool && usual->bits == 8;
    if (op->outputs & TENSOR_BIT(tensor) && op->def->accepts)
        return true;
    return op->inputs & TENSOR_BIT(tensor) && is_bytes && !(op->own && op->own->host);
}

static bool check_change(const op_spec *op, const tensor_types *types, int tensor, tl_error *err) {
    const dtype_info *usual = &DTYPES[tensor_type(op, &OPS_OWN, op->default_dtype, tensor)],
                     *wanted = &DTYPES[tensor_type(op, types, op->default_dtype, tensor)];
    const char *name = op->tensors[tensor].def->name;
    if (usual == wanted)
        return true;
    if (is_read_as_stored(op, tensor, usual))
        return error_set(err, "%s reads the bytes of %s as they are stored, so it must stay %s",
                         op->name, name, usual->name);
    if (!usual->is_float && wanted->is_float)
        return error_set(err, "%s's %s holds integers, so it cannot be %s", op->name, name,
                         wanted->name);
    return !usual->is_float || wanted->is_float || !(op->outputs & TENSOR_BIT(tensor)) ||
           error_set(err, "%s does not say how its %s is rounded to integers, so it cannot be %s",
                     op->name, name, wanted->name);
}

bool tensor_types_set(const op_spec *op, const char *tensor, const char *spelling,
                      tensor_types *types, tl_error *err) {
    int index = op_tensor_index(op, tensor);
    if (index < 0)
        return unknown_tensor(op, tensor, err);
    types->given |= 1U << index;
    types->of[index] = DTYPE_OF_CASE;
    return (string_equal(spelling, "T") || dtype_parse(spelling, &types->of[index], err)) &&
           check_change(op, types, index, err);
}

bool tensor_types_parse(const op_spec *op, const char *list, tensor_types *types, tl_error *err) {
    arena pool = {0};
    string_list pairs = {0};
    bool ok = true;
    if (*list)
        string_split(&pool, list, ',', &pairs);
    for (size_t i = 0; ok && i < pairs.count; i++) {
        const char *pair = pairs.items[i], *equals = strchr(pair, '=');
        ok = equals ? tensor_types_set(op, arena_copy(&pool, pair, (size_t)(equals - pair)),
                                       equals + 1, types, err)
                    : error_set(err, "'%s' is not TENSOR=TYPE", pair);
    }
    free(pairs.items);
    arena_free(&pool);
    return ok;
}
