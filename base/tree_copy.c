#include "base/tree_copy.h"

#include "base/file.h"
#include "base/read_log.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef enum {
    KEEPS_ORIGINAL,
    TAKES_COPY,
    TAKES_BOTH, /* the copy first; a library that git lacks is still found, and is reported */
} redirection;

/* Python's imports are turned module by module, in python/earlier_imports.py. */
static const struct {
    const char *name;
    redirection how;
} SEARCH_PATHS[] = {{"CPATH", TAKES_COPY},
                    {"C_INCLUDE_PATH", TAKES_COPY},
                    {"CPLUS_INCLUDE_PATH", TAKES_COPY},
                    {"LIBRARY_PATH", TAKES_BOTH},
                    {"LD_LIBRARY_PATH", TAKES_BOTH},
                    {"PYTHONPATH", KEEPS_ORIGINAL},
                    {"PATH", KEEPS_ORIGINAL},
                    {"TLBENCH_CACHE", KEEPS_ORIGINAL},
                    {"TMPDIR", KEEPS_ORIGINAL}};

static const char *name_below(const char *folder, const char *path) {
    const char *rest = string_starts_with(path, folder) ? path + strlen(folder) : NULL;
    return rest && (!*rest || *rest == '/') ? rest + (*rest == '/') : NULL;
}

const char *tree_copy_name(arena *pool, const tree_copy *tree, const char *path) {
    const char *real = path_resolve(pool, path);
    return !tree || name_below(tree->copy, real) ? NULL : name_below(tree->work_tree, real);
}

/* A link keeps its own name where it can, for it may have led elsewhere then. */
const char *tree_copy_path(arena *pool, const tree_copy *tree, const char *path) {
    const char *above = tree_copy_name(pool, tree, path_folder(pool, path)),
               *name = above && !string_equal(path_name(path), "..")
                           ? arena_format(pool, "%s%s%s", above, *above ? "/" : "", path_name(path))
                           : tree_copy_name(pool, tree, path);
    const char *counterpart = name ? path_join(pool, tree->copy, name) : NULL;
    return counterpart && access(counterpart, F_OK) == 0 ? counterpart : path_absolute(pool, path);
}

const char *tree_copy_option(arena *pool, const tree_copy *tree, const char *word) {
    text out = {0};
    for (const char *rest = word; *rest;) {
        size_t length = strcspn(rest, ",=\""),
               flag = *rest == '-' ? MIN(strcspn(rest, "/."), length) : *rest == '@';
        const char *path = arena_copy(pool, rest + flag, length - flag);
        bool is_path = (strchr(path, '/') || file_exists(path)) && access(path, F_OK) == 0;
        text_printf(&out, "%.*s%s%.1s", (int)flag, rest,
                    is_path ? tree_copy_path(pool, tree, path) : path, rest + length);
        rest += length + (rest[length] != '\0');
    }
    return text_finish(&out, pool);
}

static int find_search_path(const char *variable) {
    for (int i = 0; i < (int)COUNT_OF(SEARCH_PATHS); i++)
        if (string_equal(SEARCH_PATHS[i].name, variable))
            return i;
    return -1;
}

void tree_copy_search_path(arena *pool, const tree_copy *tree, const char *variable,
                           string_list *folders) {
    const char *value = getenv(variable);
    int row = find_search_path(variable);
    redirection how = row < 0 ? KEEPS_ORIGINAL : SEARCH_PATHS[row].how;
    for (char *rest = value && *value ? arena_string(pool, value) : NULL; rest;) {
        const char *entry = strsep(&rest, ":"), *folder = *entry ? entry : ".";
        if (how != KEEPS_ORIGINAL)
            ARRAY_PUSH(folders, tree_copy_path(pool, tree, folder));
        if (how != TAKES_COPY)
            ARRAY_PUSH(folders, path_absolute(pool, folder));
    }
}

/* NULL if it may stay. A relative path, such as TLBENCH_PYTHON's, must survive the new folder. */
static const char *new_value(arena *pool, const tree_copy *tree, const char *name,
                             const char *value) {
    if (find_search_path(name) < 0)
        return *value != '/' && strchr(value, '/') && access(value, X_OK) == 0
                   ? path_absolute(pool, value)
                   : NULL;
    string_list folders = {0};
    text joined = {0};
    tree_copy_search_path(pool, tree, name, &folders);
    for (size_t i = 0; i < folders.count; i++)
        text_printf(&joined, "%s%s", i ? ":" : "", folders.items[i]);
    free(folders.items);
    return text_finish(&joined, pool);
}

const char *tree_copy_environment(arena *pool, const tree_copy *tree, string_list *variables) {
    for (char **variable = environ; *variable; variable++) {
        const char *equals = strchrnul(*variable, '='),
                   *name = arena_copy(pool, *variable, (size_t)(equals - *variable)),
                   *value = *equals ? new_value(pool, tree, name, equals + 1) : NULL;
        if (value && !string_equal(name, "LD_PRELOAD"))
            ARRAY_PUSH(variables, arena_format(pool, "%s=%s", name, value));
    }
    ARRAY_PUSH(variables, arena_format(pool, "TLBENCH_EARLIER_TREE=%s", tree->work_tree));
    ARRAY_PUSH(variables, arena_format(pool, "TLBENCH_EARLIER_COPY=%s", tree->copy));
    const char *others = getenv("LD_PRELOAD"),
               *turned = others ? new_value(pool, tree, "LD_PRELOAD", others) : NULL;
    read_log_environment(pool, tree->log, turned ? turned : others, variables);
    const char *here = tree_copy_name(pool, tree, "."),
               *start = here ? path_join(pool, tree->copy, here) : ".";
    tl_error ignored; /* then the worker does not start, and says why */
    folder_create(start, 0700, &ignored);
    return start;
}
