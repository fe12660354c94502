#include "harness/load/types_key.h"

bool types_key_read(const node *map, const op_spec *op, tensor_types *out, tl_error *err) {
    if (!map)
        return true;
    if (map->kind != NODE_MAP)
        return error_set(err, "%s: types gives tensors their types, as in {%s: f32}", map->where,
                         op->tensors[0].def->name);
    for (size_t i = 0; i < map->count; i++) {
        const node *key = map->keys[i];
        const char *spelling = node_text(map->items[i], "a tensor's type", err);
        if (!spelling)
            return false;
        if (!tensor_types_set(op, key->text, spelling, out, err))
            return error_prefix(err, "%s: types", key->where);
    }
    return true;
}
