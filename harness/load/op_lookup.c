#include "harness/load/op_lookup.h"

#include "harness/load/own_op.h"

#include <stdlib.h>
#include <string.h>

const op_spec *op_find(const char *name, tl_error *err) {
    return op_find_from(".", name, err);
}

const op_spec *op_find_from(const char *folder, const char *name, tl_error *err) {
    if (strpbrk(name, "./"))
        return own_op_load(folder, name, err);
    if (op_builtin(name))
        return op_builtin(name);
    size_t count = 0;
    const op_spec *ops = op_catalogue(&count);
    string_list names = {0};
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(&names, ops[i].name);
    error_unknown_name(err, "op", name, names.items, names.count);
    free(names.items);
    return NULL;
}
