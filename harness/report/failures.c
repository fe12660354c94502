#include "harness/report/page.h"

#include <string.h>

enum { MOST_LOG_LINES = 20 };

/* The one that was shrunk, else the first. */
static const json_t *representative(const json_t *group) {
    for (size_t i = 0; i < json_array_size(group); i++)
        if (json_is_object(json_object_get(json_array_get(group, i), "smallest")))
            return json_array_get(group, i);
    return json_array_get(group, 0);
}

/* Our own remarks are wrapped; a compiler's or a tool's lines are not. */
static void print_detail(page *p, const json_t *shown) {
    const char *detail = json_get_text(shown, "detail");
    if (!string_starts_with(detail, "worst: ")) {
        layout_verbatim(p->out, 4, detail, MOST_LOG_LINES);
        return;
    }
    for (const char *line = detail; *line; line += strspn(line, "\n")) {
        size_t length = strcspn(line, "\n");
        layout_line(p->out, 4, "%.*s", (int)length, line);
        line += length;
    }
}

/* Breaks a long command between words, as a shell would read it. */
static void print_command(page *p, const char *command) {
    text lines = {0};
    size_t column = 4;
    for (const char *part = command; *part;) {
        const char *next = strchr(command, '\'') ? NULL : strstr(part + 1, " --");
        size_t length = next ? (size_t)(next - part) : strlen(part);
        if (part != command && column + length + 2 > PAGE_WIDTH)
            text_append(&lines, " \\\n "), column = 5;
        text_append_bytes(&lines, part, length);
        column += length;
        part += length;
    }
    layout_verbatim(p->out, 4, text_string(&lines), MOST_LOG_LINES);
    text_free(&lines);
}

/* What a reason says the wrong values have in common; "" if it says nothing. */
static const char *hint_of(const json_t *row) {
    const char *hint = strstr(json_get_text(row, "reason"), "; ");
    return hint ? hint + strlen("; ") : "";
}

/* A shrunk case may have too few elements to show a pattern that most of the others do. */
static void print_common_hint(page *p, const json_t *group, const json_t *shown) {
    enum { SAME_KIND = 16 }; /* characters, before any figure */
    size_t count = json_array_size(group), agreeing = 0;
    const char *hint = hint_of(json_array_get(group, count / 2));
    for (size_t i = 0; i < count; i++)
        agreeing += strncmp(hint, hint_of(json_array_get(group, i)), SAME_KIND) == 0;
    if (*hint && agreeing * 2 > count && strncmp(hint, hint_of(shown), SAME_KIND) != 0)
        layout_line(p->out, 4, "in most larger cases: %s", hint);
}

static void print_group(page *p, const json_t *group, bool titled) {
    const json_t *row = representative(group), *smallest = json_object_get(row, "smallest");
    const json_t *shown = json_is_object(smallest) ? smallest : row;
    const char *status = json_get_text(row, "status"),
               *condition = json_get_text(smallest, "condition");
    size_t count = json_array_size(group);
    text title = {0};
    if (titled)
        text_printf(&title, "%s on %s, ", json_get_text(row, "kernel"),
                    result_place(&p->pool, row));
    text_printf(&title, "%zu case%s%s%s", count, plural(count), *condition ? ", only when " : "",
                condition);
    layout_line(p->out, 2, "%s: %s", status, title.data);
    text_free(&title);
    if (shown != row && titled &&
        !string_equal(json_get_text(row, "shape"), json_get_text(shown, "shape")))
        layout_line(p->out, 4, "%s: %s", result_case(&p->pool, row), json_get_text(row, "reason"));
    if (!string_equal(status, "build_error"))
        layout_line(p->out, 4, "%s: %s", shown == row ? "case" : "smallest",
                    result_case(&p->pool, shown));
    layout_line(p->out, 4, "%s", json_get_text(shown, "reason"));
    print_common_hint(p, group, shown);
    print_detail(p, shown);
    const char *command = json_get_text(shown, "reproduce");
    print_command(
        p, *command ? command
                    : arena_format(&p->pool, "tlbench replay %lld", json_get_integer(row, "id")));
    text_append(p->out, "\n");
}

void page_failures(page *p, const json_t *rows, bool titled) {
    static const char *const KEYS[] = {"kernel", "device", "sanitizer", "status", "cause", NULL};
    json_t *failed = results_where(rows, result_failed), *groups = results_group(failed, KEYS);
    for (size_t i = 0; i < json_array_size(groups); i++)
        print_group(p, json_array_get(groups, i), titled);
    json_decref(groups);
    json_decref(failed);
}

static bool has_warnings(const json_t *row) {
    return *json_get_text(row, "warnings") != '\0';
}

void page_warnings(page *p, const json_t *rows, bool titled) {
    static const char *const KEYS[] = {"warnings", NULL}, *const BY_KERNEL[] = {"kernel", NULL};
    json_t *warned = results_where(rows, has_warnings), *groups = results_group(warned, KEYS);
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *group = json_array_get(groups, i);
        json_t *kernels = results_group(group, BY_KERNEL);
        text names = {0};
        for (size_t j = 0; titled && j < json_array_size(kernels); j++)
            text_printf(&names, "%s%s", j ? ", " : " of ",
                        json_get_text(json_array_get(json_array_get(kernels, j), 0), "kernel"));
        layout_line(p->out, 2, "warning: %s (%zu case%s%s)",
                    json_get_text(json_array_get(group, 0), "warnings"), json_array_size(group),
                    plural(json_array_size(group)), text_string(&names));
        text_free(&names);
        json_decref(kernels);
    }
    json_decref(groups);
    json_decref(warned);
}
