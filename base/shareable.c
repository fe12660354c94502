#include "base/shareable.h"

#include "base/file.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

static const char PATH_ENDS[] = " \t\r\n\"'`:;,()[]<>|";
static char *const *command;

void shareable_set_command(char *const *words) {
    command = words;
}

/* The length of `folder` if the text starts with that folder or file; else 0. */
static size_t match(const char *at, const char *folder) {
    size_t length = strlen(folder);
    while (length && folder[length - 1] == '/')
        length--;
    if (!length || strncmp(at, folder, length) != 0)
        return 0;
    return at[length] == '/' || at[length] == '#' || strchr(PATH_ENDS, at[length]) ? length : 0;
}

/* The length of the longest typed path that the text starts with. */
static size_t typed_length(const char *at) {
    size_t longest = 0;
    for (char *const *word = command; word && *word; word++)
        for (const char *path = *word; path; path = strchr(path, '='))
            if (*(path += *path == '=') == '/')
                longest = MAX(longest, match(at, path));
    return longest;
}

const char *shareable_path(arena *pool, const char *path) {
    return *path != '/' || typed_length(path) ? path
                                              : path_relative(pool, path_resolve(pool, "."), path);
}

/* Whether a slash here can open a path: after a space, a quote, "=", "-I" or "file://". */
static bool may_open_path(const char *start, const char *at) {
    size_t before = (size_t)(at - start);
    if (!before || (before >= 7 && string_starts_with(at - 7, "file://")))
        return true;
    if (before >= 2 && at[-2] == '-' && isupper((unsigned char)at[-1]))
        return true;
    bool follows_quote = before >= 3 && at[-3] == '\xE2' && at[-2] == '\x80';
    return follows_quote || strchr(" \t\r\n\"'`:;,([{<=@", at[-1]);
}

/* Tells "/usr" and "/build/mesa/x.c" from the divisions and comments of a quoted source. */
static size_t path_length(const char *at) {
    size_t length = 0, first = 1;
    while (!strchr(PATH_ENDS, at[length]) && !string_starts_with(at + length, "\xE2\x80"))
        length++;
    while (isalnum((unsigned char)at[first]) || at[first] & 0x80 ||
           (at[first] && strchr("._-+@", at[first])))
        first++;
    if (first == 1 || first > length)
        return 0;
    char top[NAME_MAX + 2];
    string_copy(top, MIN(first + 1, sizeof(top)), at);
    return (at[first] == '/' && isalpha((unsigned char)at[1]) && first > 3) ||
                   access(top, F_OK) == 0
               ? length
               : 0;
}

/* Appends what stands for the path at `at`, or for its start, and gives the length of that. */
static size_t append_path(const char *at, const char *here, text *out) {
    size_t length = typed_length(at);
    if (length) {
        text_append_bytes(out, at, length);
        return length;
    }
    if ((length = match(at, here))) {
        text_append(out, at[length] == '/' ? "" : ".");
        return length + (at[length] == '/');
    }
    length = path_length(at);
    const char *last = length ? memrchr(at, '/', length - 1) : NULL;
    if (last)
        text_printf(out, "...%.*s", (int)(at + length - last), last);
    return length;
}

json_t *shareable_text(const char *string) {
    if (!string || !strchr(string, '/'))
        return json_text(string);
    char folder[PATH_MAX];
    const char *here = getcwd(folder, sizeof(folder)) ? folder : "";
    text out = {0};
    for (const char *at = string; *at;) {
        size_t length = *at == '/' && may_open_path(string, at) ? append_path(at, here, &out) : 0;
        if (!length)
            text_append_bytes(&out, at, length = 1);
        at += length;
    }
    json_t *value = json_text(text_string(&out));
    text_free(&out);
    return value;
}

const char *shareable_string(arena *pool, const char *string) {
    json_t *value = shareable_text(string ? string : "");
    const char *shared = arena_string(pool, json_string_value(value));
    json_decref(value);
    return shared;
}

void shareable_json(json_t *value) {
    const char *key;
    size_t i;
    json_t *member;
    json_object_foreach (value, key, member)
        shareable_json(member);
    json_array_foreach (value, i, member)
        shareable_json(member);
    if (json_is_string(value)) {
        json_t *clean = shareable_text(json_string_value(value));
        json_string_set(value, json_string_value(clean));
        json_decref(clean);
    }
}
