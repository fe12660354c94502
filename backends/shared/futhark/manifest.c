/* Reading an entry point from the compiler's manifest. */
#include "backends/shared/futhark/parts.h"
#include "backends/shared/toolchain/toolchain.h"
#include "base/json.h"

#include <stdlib.h>
#include <string.h>

/* The manifest has no places. */
static const char *find_definition(arena *pool, const kernel_source *source, const char *name) {
    const char *pattern =
        arena_format(pool, "^[^-]*\\<(entry|def|let) +%s([^[:alnum:]_']|$)", name);
    int number = 1;
    for (const char *line = source->text; *line; number++) {
        size_t length = strcspn(line, "\n");
        if (memmem(line, length, name, strlen(name)) &&
            string_matches(arena_copy(pool, line, length), pattern, 0))
            return arena_format(pool, "%s:%d", source->path, number);
        line += length + (line[length] == '\n');
    }
    return source->path;
}

/* Futhark has no macros, so a file serves several dtypes with entry points such as add_f16. */
static bool choose_entry(arena *pool, json_t *entries, const kernel_source *source,
                         const char **chosen, tl_error *err) {
    const char *suffix = arena_format(pool, "_%s", DTYPES[source->dtype].name), *name;
    const char *wanted = source->entry, *typed = NULL;
    string_list names = {0};
    size_t typed_count = 0, place = 0;
    json_t *ignored;
    json_object_foreach (entries, name, ignored) {
        ARRAY_PUSH(&names, arena_string(pool, name));
        if (wanted ? string_equal(name, arena_format(pool, "%s%s", wanted, suffix))
                   : string_ends_with(name, suffix)) {
            typed = name;
            typed_count++;
        }
    }
    if (typed_count == 1 && !(wanted && json_object_get(entries, wanted)))
        wanted = typed;
    bool ok = names.count
                  ? entry_choose(wanted, &names, &place, err)
                  : error_set_kind(err, ERROR_BUILD,
                                   "%s has no entry point; write 'entry' for 'def'", source->path);
    *chosen = ok ? names.items[place] : NULL;
    free(names.items);
    return ok;
}

/* False for a type that is neither a number nor an array of numbers. */
static bool read_port(arena *pool, const json_t *types, const json_t *described,
                      futhark_port *out) {
    const char *type = json_get_text(described, "type");
    const json_t *array = json_object_get(types, type), *ops = json_object_get(array, "ops");
    *out = (futhark_port){.name = arena_string(pool, json_get_text(described, "name")),
                          .type = arena_string(pool, type),
                          .rank = (int)json_get_integer(array, "rank"),
                          .is_consumed = json_get_flag(described, "unique"),
                          .c_type = arena_string(pool, json_get_text(array, "ctype")),
                          .new_raw = arena_string(pool, json_get_text(ops, "new_raw")),
                          .values_raw = arena_string(pool, json_get_text(ops, "values_raw")),
                          .shape = arena_string(pool, json_get_text(ops, "shape")),
                          .free = arena_string(pool, json_get_text(ops, "free"))};
    tl_error ignored;
    return (!array || string_equal(json_get_text(array, "kind"), "array")) &&
           dtype_parse(array ? json_get_text(array, "elemtype") : type, &out->element, &ignored);
}

static bool read_ports(arena *pool, const json_t *types, const json_t *described, bool are_params,
                       futhark_entry *entry, tl_error *err) {
    const json_t *list = json_object_get(described, are_params ? "inputs" : "outputs");
    for (size_t i = 0; i < json_array_size(list); i++) {
        futhark_port port;
        if (!read_port(pool, types, json_array_get(list, i), &port))
            return error_set_kind(err, ERROR_BUILD,
                                  "%s: %s %zu of %s has the opaque type %s; an entry point must "
                                  "take numbers and arrays of numbers, and return one or a tuple",
                                  entry->where, are_params ? "parameter" : "result", i + 1,
                                  entry->name, port.type);
        list = port.rank && !(*port.new_raw && *port.values_raw) ? NULL : list;
        if (are_params)
            ARENA_PUSH(pool, &entry->params, port);
        else
            ARENA_PUSH(pool, &entry->results, port);
    }
    return json_is_array(list) ||
           error_set_kind(err, ERROR_UNAVAILABLE,
                          "this Futhark writes its manifest in a form that tlbench does not know; "
                          "`tlbench-install futhark` installs one that fits");
}

bool futhark_read_entry(arena *pool, const char *manifest, const kernel_source *source,
                        futhark_entry *out, tl_error *err) {
    json_t *root = json_loads(manifest, 0, NULL);
    json_t *entries = json_object_get(root, "entry_points");
    *out = (futhark_entry){0};
    bool ok = entries ? choose_entry(pool, entries, source, &out->name, err)
                      : error_set_kind(err, ERROR_UNAVAILABLE, "Futhark wrote no manifest");
    if (ok) {
        const json_t *entry = json_object_get(entries, out->name);
        const json_t *types = json_object_get(root, "types");
        out->function = arena_string(pool, json_get_text(entry, "cfun"));
        out->where = find_definition(pool, source, out->name);
        ok = read_ports(pool, types, entry, true, out, err) &&
             read_ports(pool, types, entry, false, out, err);
    }
    json_decref(root);
    return ok;
}
