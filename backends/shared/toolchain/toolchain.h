/* What the backends that drive a C or C++ compiler have in common. */
#pragma once

#include "backends/backend.h"
#include "source/include_walk.h"

/* All that a compile yields. Starts as {0}. */
typedef struct {
    function_info info;
    text symbol; /* the entry's name in the binary */
    text log;
    text binary;
    bool has_own_cache; /* a program made it, through cached_compile */
} compiled_kernel;

void compiled_kernel_free(compiled_kernel *kernel);
/* A hit sets info.from_cache; a miss leaves `kernel` as it was. */
bool compiled_kernel_get(const char *section, digest key, compiled_kernel *kernel);
void compiled_kernel_put(const char *section, digest key, const compiled_kernel *kernel);

/* Makes diagnostics count the next line as line 1 of `path`. */
void source_append_line_mark(text *out, const char *path);
/* Appends the source's macros and then its text, under its own name and line numbers. */
void source_append_unit(text *out, const kernel_source *source);
/* Appends the source's own folder and then its include folders. */
void source_list_folders(arena *pool, const kernel_source *source, string_list *folders);
bool source_has_option(const kernel_source *source, const char *prefix);
/* For a compiler in a library, which gives no list of dependencies: the files that it could read
 * now. `search` has the folders that it looks in beside the source's, and its lists are freed. The
 * findings are incomplete also where an option, or one of `flag_variables`, may add a file. Those
 * end with NULL. */
include_findings source_find_includes(const kernel_source *source, include_search search,
                                      const char *const *flag_variables);

/* The position of `entry` among `names`, or of the only name if it is NULL. Else ERROR_BUILD. */
bool entry_choose(const char *entry, const string_list *names, size_t *chosen, tl_error *err);

/* The first line of a compiler's log that reports an error, or NULL. */
char *log_first_error(arena *pool, const char *log);
/* Sets ERROR_BUILD from a failed compile's log and returns false. */
bool log_to_error(const char *log, const char *compiler, tl_error *err);
void text_replace_all(text *in, const char *from, const char *to);
/* Whether `string` holds one of `words`, which end with NULL. */
bool string_contains_any(const char *string, const char *const *words);

/* Appends the paths that match a shell pattern, which may hold braces. */
void paths_matching(arena *pool, const char *pattern, string_list *paths);
/* The first of them, or NULL. */
char *path_matching(arena *pool, const char *pattern);
/* Appends where tlbench-install and tlbench-install-nvrtc put `path`, for a user and for root. */
void paths_of_installed(arena *pool, const char *path, string_list *paths);
/* The first of those that exists, or NULL. */
const char *path_of_installed(arena *pool, const char *path);
/* The file that holds a loaded function, with links followed; "" if that cannot be told. */
char *path_of_code(arena *pool, const void *address);
