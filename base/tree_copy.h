/* A folder that stands in for a work tree, and how paths and a process are turned to it. */
#pragma once

#include "base/text.h"

typedef struct {
    const char *work_tree, *copy; /* both are resolved */
    const char *log;              /* of the paths that its workers read; see base/read_log.h */
} tree_copy;

/* The name of `path` within the work tree, "" for its root; NULL if it lies elsewhere.
 * Here and in the next three, a `tree` of NULL turns nothing. */
const char *tree_copy_name(arena *pool, const tree_copy *tree, const char *path);
/* The copy's counterpart of `path` where it has one; else `path`, made absolute. */
const char *tree_copy_path(arena *pool, const tree_copy *tree, const char *path);
/* The same for each path within a compiler's option, such as -L/a or -Wl,-rpath=/a. */
const char *tree_copy_option(arena *pool, const tree_copy *tree, const char *word);
/* The folders of a variable such as CPATH, as a process in the copy gets them. */
void tree_copy_search_path(arena *pool, const tree_copy *tree, const char *variable,
                           string_list *folders);
/* Appends the NAME=VALUE words that such a process needs, and returns the folder to start it in. */
const char *tree_copy_environment(arena *pool, const tree_copy *tree, string_list *variables);
