/* Real files hold kernels for several kinds of device, and a compiler rejects them all for one. */
#include "backends/opencl/opencl.h"
#include "backends/shared/cxx/cxx.h"

#include <ctype.h>
#include <string.h>

static size_t name_length(const char *at) {
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_')
        length++;
    return length;
}

static size_t count_mentions(const char *code, const char *name, size_t length) {
    size_t count = 0;
    for (const char *at = code; *at; at += MAX(name_length(at), 1))
        count += name_length(at) == length && strncmp(at, name, length) == 0;
    return count;
}

/* Steps over a directive or a literal, where brackets mean nothing, or else one character. */
static char *step(char *at) {
    if (*at != '#' && *at != '"' && *at != '\'')
        return at + 1;
    char end = *at == '#' ? '\n' : *at;
    for (at++; *at && *at != end && *at != '\n'; at++)
        at += *at == '\\' && at[1];
    return at + (*at != '\0');
}

/* The bracket that closes the ( or { at `open`, or NULL. */
static char *closing(char *open) {
    char close = *open == '(' ? ')' : '}';
    int depth = 0;
    for (char *at = open; *at; at = step(at))
        if (!(depth += (*at == *open) - (*at == close)))
            return at;
    return NULL;
}

/* Lines and directives stay. */
static void blank(char *first, const char *last) {
    for (char *at = first; at <= last;) {
        bool is_directive = *at == '#';
        for (char *next = step(at); at < next; at++)
            if (!is_directive && *at != '\n')
                *at = ' ';
    }
}

/* The closing brace, if a function's definition has its name here. */
static char *definition_end(char *name) {
    char *open = name + name_length(name);
    open += strspn(open, " \t\n");
    char *body = *open == '(' && name[0] != '_' ? closing(open) : NULL;
    body = body ? body + 1 + strspn(body + 1, " \t\n") : NULL;
    return body && *body == '{' ? closing(body) : NULL;
}

/* Dropping too much is safe: the build then fails, and the first error stands. */
static bool drop_unused(char *code, const char *entry) {
    bool dropped = false;
    for (char *at = code, *declaration = code; at && *at;) {
        size_t length = name_length(at);
        char *end = length ? definition_end(at) : NULL;
        bool is_entry = strlen(entry) == length && string_starts_with(at, entry);
        if (end && !is_entry && count_mentions(code, at, length) == 1) {
            blank(declaration, end);
            dropped = true;
        }
        if (*at == ';' || *at == '}')
            declaration = at + 1;
        at = length ? at + length : *at == '{' ? closing(at) : step(at);
    }
    return dropped;
}

const char *opencl_isolate_entry(arena *pool, const char *code, const char *entry) {
    char *copy = cxx_without_comments(pool, code);
    bool changed = false;
    while (drop_unused(copy, entry)) /* what only a dropped function called is unused in turn */
        changed = true;
    return changed ? copy : NULL;
}
