/* Growable text and small string helpers. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

#include <stdbool.h>
#include <stddef.h>

/* Starts as {0}. Always ends in a NUL once written to, and may hold binary data. */
typedef struct {
    char *data;
    size_t length, capacity;
} text;

void text_append(text *out, const char *string);
void text_append_bytes(text *out, const void *bytes, size_t length);
void text_printf(text *out, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Appends `separator` unless the text is empty. */
void text_separate(text *out, const char *separator);
/* Appends one word, quoted if a POSIX shell would need it. */
void text_append_shell_word(text *out, const char *word);
/* The contents; "" for a text that was never written to. */
const char *text_string(const text *in) __attribute__((returns_nonnull));
void text_clear(text *out);
void text_free(text *out);
/* Moves the contents into `pool` and frees the text. */
char *text_finish(text *in, arena *pool);

typedef ARRAY(const char *) string_list;

/* The position of `string` in the list, or -1. */
int string_list_find(const string_list *list, const char *string);
bool string_equal(const char *a, const char *b);
bool string_starts_with(const char *string, const char *prefix);
bool string_ends_with(const char *string, const char *suffix);
/* Whether an extended regular expression matches. `flags` are further ones of regcomp. */
bool string_matches(const char *string, const char *pattern, int flags);
/* Copies as much as fits and always ends in a NUL. */
void string_copy(char *out, size_t size, const char *string);
/* A copy without leading and trailing white space. */
char *string_trim(arena *pool, const char *string, size_t length);
/* Appends the trimmed pieces between separators that stand outside () and []. */
void string_split(arena *pool, const char *string, char separator, string_list *pieces);

/* Ignores case, and takes a swap of neighbours as one edit. */
int string_edit_distance(const char *a, const char *b);
/* Sets "unknown WHAT 'NAME'; did you mean 'NEAREST'?", or lists a few choices if none is near.
 * Returns false. */
bool error_unknown_name(tl_error *err, const char *what, const char *name, const char *const *valid,
                        size_t count);
