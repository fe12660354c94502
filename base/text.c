#include "base/text.h"

#include <ctype.h>
#include <regex.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *text_reserve(text *out, size_t extra) {
    if (!out->data || out->length + extra >= out->capacity) {
        out->capacity = MAX(64, (out->length + extra) * 3 / 2 + 1);
        out->data = xrealloc(out->data, out->capacity);
    }
    return out->data + out->length;
}

void text_append_bytes(text *out, const void *bytes, size_t length) {
    char *end = text_reserve(out, length);
    if (length)
        memcpy(end, bytes, length);
    end[length] = '\0';
    out->length += length;
}

void text_append(text *out, const char *string) {
    text_append_bytes(out, string, strlen(string));
}

void text_printf(text *out, const char *format, ...) {
    va_list args;
    va_start(args, format);
    int length = vsnprintf(NULL, 0, format, args);
    va_end(args);
    if (length < 0)
        return;
    va_start(args, format);
    vsnprintf(text_reserve(out, (size_t)length), (size_t)length + 1, format, args);
    va_end(args);
    out->length += (size_t)length;
}

void text_separate(text *out, const char *separator) {
    if (out->length)
        text_append(out, separator);
}

void text_append_shell_word(text *out, const char *word) {
    bool plain = *word != '\0';
    for (const char *c = word; *c; c++)
        plain &= isalnum((unsigned char)*c) || strchr("_-+=.,:/@%", *c);
    if (plain) {
        text_append(out, word);
        return;
    }
    text_append(out, "'");
    for (const char *c = word; *c; c++) {
        if (*c == '\'')
            text_append(out, "'\\''");
        else
            text_append_bytes(out, c, 1);
    }
    text_append(out, "'");
}

const char *text_string(const text *in) {
    return in->data ? in->data : "";
}

void text_clear(text *out) {
    out->length = 0;
    if (out->data)
        out->data[0] = '\0';
}

void text_free(text *out) {
    free(out->data);
    *out = (text){0};
}

char *text_finish(text *in, arena *pool) {
    char *copy = arena_copy(pool, text_string(in), in->length);
    text_free(in);
    return copy;
}

int string_list_find(const string_list *list, const char *string) {
    for (size_t i = 0; i < list->count; i++)
        if (string_equal(list->items[i], string))
            return (int)i;
    return -1;
}

bool string_equal(const char *a, const char *b) {
    return a && b && strcmp(a, b) == 0;
}

bool string_starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool string_ends_with(const char *string, const char *suffix) {
    size_t length = strlen(string), tail = strlen(suffix);
    return length >= tail && strcmp(string + length - tail, suffix) == 0;
}

bool string_matches(const char *string, const char *pattern, int flags) {
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB | flags) != 0)
        return false;
    bool found = regexec(&compiled, string, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

void string_copy(char *out, size_t size, const char *string) {
    size_t length = strnlen(string, size - 1);
    memmove(out, string, length);
    out[length] = '\0';
}

char *string_trim(arena *pool, const char *string, size_t length) {
    while (length && isspace((unsigned char)*string))
        string++, length--;
    while (length && isspace((unsigned char)string[length - 1]))
        length--;
    return arena_copy(pool, string, length);
}

void string_split(arena *pool, const char *string, char separator, string_list *pieces) {
    int depth = 0;
    const char *start = string;
    for (const char *c = string;; c++) {
        depth += (*c == '(' || *c == '[') - (*c == ')' || *c == ']');
        if (*c && (*c != separator || depth > 0))
            continue;
        ARRAY_PUSH(pieces, string_trim(pool, start, (size_t)(c - start)));
        if (!*c)
            return;
        start = c + 1;
    }
}

int string_edit_distance(const char *a, const char *b) {
    enum { LONGEST = 48 };
    int rows = (int)strnlen(a, LONGEST), cols = (int)strnlen(b, LONGEST);
    int cost[LONGEST + 1][LONGEST + 1] = {{0}};
    for (int i = 0; i <= rows; i++) {
        for (int j = 0; j <= cols; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            int differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            int best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = MIN(best, cost[i - 1][j - 1] + differ);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][cols];
}

bool error_unknown_name(tl_error *err, const char *what, const char *name, const char *const *valid,
                        size_t count) {
    enum { MOST_LISTED = 16 };
    const char *nearest = NULL;
    int least = 0;
    for (size_t i = 0; i < count; i++) {
        int distance = 2 * string_edit_distance(name, valid[i]);
        if (strlen(name) >= 3 && string_starts_with(valid[i], name))
            distance = MIN(distance, 3); /* an abbreviation beats two typing errors */
        if (i == 0 || distance < least) {
            nearest = valid[i];
            least = distance;
        }
    }
    if (!count)
        return error_set(err, "unknown %s '%s'", what, name);
    if (count <= MOST_LISTED && (size_t)least > MAX(strlen(name), 4)) { /* none is near */
        text choices = {0};
        for (size_t i = 0; i < count; i++) {
            text_separate(&choices, ", ");
            text_append(&choices, valid[i]);
        }
        error_set(err, "unknown %s '%s'; the choices are %s", what, name, text_string(&choices));
        text_free(&choices);
        return false;
    }
    return error_set(err, "unknown %s '%s'; did you mean '%s'?", what, name, nearest);
}
