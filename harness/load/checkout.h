/* A repository's files as they were at a revision, in a temporary folder. Nothing is written into
 * the repository, its index or its work tree. */
#pragma once

#include "base/text.h"

typedef struct {
    const char *root;   /* of the work tree */
    const char *commit; /* its full id */
    const char *folder; /* stands for `root` */
    const char *index;  /* a private one, of that commit */
} checkout;

/* The root of the work tree that holds the file, or NULL. */
const char *checkout_find_root(arena *pool, const char *path, tl_error *err);
/* `scratch` is an empty folder, which the caller removes. Submodules come too, where the work tree
 * has them. */
bool checkout_make(arena *pool, const char *root, const char *revision, const char *scratch,
                   checkout *out, tl_error *err);
/* Sets `copy` to where the checkout has this file of the work tree, under the name that it had
 * then; to NULL if the file is new. */
bool checkout_locate(arena *pool, const checkout *from, const char *path, const char **copy,
                     tl_error *err);
/* Appends the names of the tracked files and submodules that may differ from the work tree's. */
bool checkout_list_changes(arena *pool, const checkout *from, string_list *names, tl_error *err);
/* Whether git ignores this file of the work tree. */
bool checkout_ignores(const checkout *from, const char *name);
