#include "harness/load/header_tensor_map.h"

#include <stdlib.h>
#include <string.h>

enum { KEY_TYPE = MAP_KEY_COUNT };
static const char *KEYS[] = {[MAP_BOX] = "box",         [MAP_DIMS] = "dims",
                             [MAP_STRIDES] = "strides", [MAP_ELEMENT_STRIDES] = "element_strides",
                             [MAP_SWIZZLE] = "swizzle", [MAP_INTERLEAVE] = "interleave",
                             [MAP_L2] = "l2",           [MAP_FILL] = "fill",
                             [KEY_TYPE] = "type"};

static bool read_values(header_scope *scope, const kernel_arg *arg, map_key key, const char *value,
                        map_spec *map, tl_error *err) {
    size_t most = key < MAP_SWIZZLE ? TENSOR_MAP_MAX_RANK : 1;
    bool is_list = *value == '[' && string_ends_with(value, "]");
    string_list words = {0};
    string_split(scope->pool,
                 is_list ? arena_copy(scope->pool, value + 1, strlen(value) - 2) : value, ',',
                 &words);
    bool ok = words.count <= most ||
              error_set(err, "%s: a tensor map's %s takes at most %zu, not %zu values", arg->where,
                        KEYS[key], most, words.count);
    for (size_t i = 0; ok && i < words.count; i++)
        ok = (map->values[key][map->counts[key]++] =
                  header_expr(scope, words.items[i], arg->where, err)) != NULL;
    free(words.items);
    return ok;
}

static bool read_part(header_scope *scope, const char *part, kernel_arg *arg, map_spec *map,
                      tl_error *err) {
    size_t length = strcspn(part, "=");
    if (!part[length])
        return error_set(err,
                         "%s: name each part after a tensor map's tensor, as in box=[64, 128], "
                         "not '%s'",
                         arg->where, part);
    const char *name = string_trim(scope->pool, part, length),
               *value = string_trim(scope->pool, part + length + 1, strlen(part + length + 1));
    int key = string_list_find(&(string_list){.items = KEYS, .count = COUNT_OF(KEYS)}, name);
    if (key < 0) {
        error_unknown_name(err, "part of a tensor map", name, KEYS, COUNT_OF(KEYS));
        return error_prefix(err, "%s", arg->where);
    }
    if (key == KEY_TYPE ? arg->has_type : map->counts[key] > 0)
        return error_set(err, "%s: a tensor map has its %s twice", arg->where, name);
    if (key != KEY_TYPE)
        return read_values(scope, arg, (map_key)key, value, map, err);
    arg->has_type = true;
    return dtype_parse(value, &arg->type, err) || error_prefix(err, "%s", arg->where);
}

static bool check_counts(const kernel *k, const kernel_arg *arg, tl_error *err) {
    const int *counts = arg->map->counts, rank = counts[MAP_BOX];
    int tensor_rank = arg->buffer < k->op->tensor_count ? k->op->tensors[arg->buffer].rank : 1;
    if (!rank)
        return error_set(err,
                         "%s: a tensor map needs its box, innermost first, as in box=[64, 128]",
                         arg->where);
    if (!counts[MAP_DIMS] && rank > tensor_rank)
        return error_set(
            err, "%s: the box has more dimensions than %s, so the tensor map needs its dims",
            arg->where, k->buffers[arg->buffer].name);
    for (map_key key = MAP_DIMS; key <= MAP_ELEMENT_STRIDES; key++) {
        int wanted = rank - (key == MAP_STRIDES);
        if (counts[key] && counts[key] != wanted)
            return error_set(
                err, "%s: with a box of %d dimensions, a tensor map's %s takes %d values, not %d%s",
                arg->where, rank, KEYS[key], wanted, counts[key],
                key == MAP_STRIDES ? "; the innermost has none" : "");
    }
    return true;
}

bool header_read_tensor_map(header_scope *scope, const string_list *parts, kernel_arg *arg,
                            tl_error *err) {
    map_spec *map = arena_alloc(scope->pool, 1, sizeof(*map));
    arg->map = map;
    for (size_t i = 1; i < parts->count; i++)
        if (!read_part(scope, parts->items[i], arg, map, err))
            return false;
    return check_counts(scope->k, arg, err);
}
