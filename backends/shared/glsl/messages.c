#include "backends/shared/glsl/messages.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Reads `UNIT:12:`, `0:12(5):` or `0(12) :` and returns the text after it, or NULL. */
static const char *read_place(const char *message, long *line) {
    const char *unit = strstr(message, GLSL_UNIT_NAME ":");
    const char *number = NULL;
    if (unit)
        number = unit + strlen(GLSL_UNIT_NAME ":");
    else if (string_starts_with(message, "0:") || string_starts_with(message, "0("))
        number = message + 2;
    if (!number || !isdigit((unsigned char)*number))
        return NULL;
    char *end = NULL;
    *line = strtol(number, &end, 10);
    const char *colon = strchr(end, ':');
    return colon ? colon + 1 + strspn(colon + 1, " ") : NULL;
}

static bool says_nothing(const char *message) {
    return !*message || string_ends_with(message, GLSL_UNIT_NAME) ||
           strstr(message, "compilation terminated") || strstr(message, "No code generated") ||
           strstr(message, "SPIR-V is not generated") || string_ends_with(message, " generated.");
}

static void translate_one(const glsl_lines *lines, const char *message, text *log) {
    const char *severity = string_starts_with(message, "ERROR: ")     ? "error: "
                           : string_starts_with(message, "WARNING: ") ? "warning: "
                                                                      : "";
    message += strlen(severity);
    long number = 0;
    const char *rest = read_place(message, &number);
    if (rest) {
        const glsl_line *line = &lines->items[MIN((size_t)MAX(number, 1), lines->count) - 1];
        text_printf(log, "%s:%d: %s%s\n", line->file, line->number, severity, rest);
        return;
    }
    for (size_t i = 0; i < lines->count; i++) { /* labelled lines name their own files */
        const char *file = lines->items[i].file;
        if (string_starts_with(message, file) && (rest = strstr(message + strlen(file), ": "))) {
            text_printf(log, "%.*s: %s%s\n", (int)(rest - message), message, severity, rest + 2);
            return;
        }
    }
    if (string_starts_with(message, GLSL_UNIT_NAME ": "))
        message += strlen(GLSL_UNIT_NAME ": ");
    text_printf(log, "%s: %s%s\n", lines->items[0].file, severity, message);
}

void glsl_messages_translate(const glsl_lines *lines, const char *messages, text *log) {
    arena pool = {0};
    while (*messages) {
        size_t length = strcspn(messages, "\n");
        const char *message = string_trim(&pool, messages, length);
        if (!says_nothing(message))
            translate_one(lines, message, log);
        messages += length + (messages[length] == '\n');
    }
    arena_free(&pool);
}

bool glsl_messages_fail(const char *log, error_kind kind, tl_error *err) {
    const char *start = strstr(log, " error");
    while (start && start > log && start[-1] != '\n')
        start--;
    if (!start)
        start = *log ? log : "the GLSL compiler failed without a message";
    return error_set_kind(err, kind, "%.*s", (int)strcspn(start, "\n"), start);
}
