/* Following #include, for the languages whose compilers cannot. Conditionals are left to the
 * compiler, so every include is followed. include_walk.h finds what a compiler could read. */
#pragma once

#include "base/embedded.h"
#include "source/tokens.h"

typedef struct {
    const char *const *folders; /* searched after the includer's own; for a <name>, before it */
    size_t folder_count;
    bool embedded;     /* the binary's own files come before those on disk */
    bool takes_angled; /* else a <name> is a fault */
    /* `#pragma once` becomes a guard of macros, which holds even if the first inclusion stands in a
     * branch that is skipped. Else the file's tokens come only once. */
    bool guards_once;
} include_rules;

/* Appends the tokens of `file`, with those of each included file in the place of its directive.
 * These are numbered upwards from `file`. Including a file that is being read does nothing, and an
 * include that fails becomes a TOKEN_FAULT. */
void includes_follow(const include_rules *rules, arena *pool, const source_file *file,
                     token_list *out);

/* The text of one of the binary's files, with those that it includes pasted in, each once and
 * under its own name and lines: no compiler can read them where they are. */
void includes_paste_embedded(const embedded_file *file, text *out);

/* What a name leads to from a folder, among the binary's files or on disk; or NULL. */
const embedded_file *include_find_embedded(arena *pool, const char *folder, const char *name);
const char *include_find_on_disk(arena *pool, const char *folder, const char *name);
