#include "harness/report/page.h"

#include "harness/report/diagnoses.h"

#include <limits.h>
#include <string.h>

enum { MOST_LOG_LINES = 20 };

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

static void print_map(page *p, const json_t *example) {
    text lines = {0};
    failure_draw_map(json_object_get(example, "map"), &lines);
    layout_verbatim(p->out, 4, text_string(&lines), INT_MAX);
    text_free(&lines);
}

static void print_failure(page *p, const json_t *failure, bool titled) {
    const json_t *original = json_object_get(failure, "original");
    const char *status = json_get_text(failure, "status");
    if (titled)
        layout_line(p->out, 2, "%s: %s on %s, %s", status, json_get_text(failure, "kernel"),
                    json_get_text(failure, "place"), json_get_text(failure, "extent"));
    else
        layout_line(p->out, 2, "%s: %s", status, json_get_text(failure, "extent"));
    if (original && titled)
        layout_line(p->out, 4, "%s: %s", json_get_text(original, "case"),
                    json_get_text(original, "reason"));
    if (!string_equal(status, "build_error"))
        layout_line(p->out, 4, "%s: %s", json_get_flag(failure, "shrunk") ? "smallest" : "case",
                    json_get_text(failure, "case"));
    layout_line(p->out, 4, "%s", json_get_text(failure, "reason"));
    if (*json_get_text(failure, "hint"))
        layout_line(p->out, 4, "in most larger cases: %s", json_get_text(failure, "hint"));
    print_detail(p, failure);
    if (p->style->verbose)
        print_map(p, failure);
    print_command(p, json_get_text(failure, "command"));
    text_append(p->out, "\n");
}

void page_failures(page *p, const json_t *rows, bool titled) {
    json_t *failures = failures_summarise(rows);
    for (size_t i = 0; i < json_array_size(failures); i++)
        print_failure(p, json_array_get(failures, i), titled);
    json_decref(failures);
}

void page_warnings(page *p, const json_t *rows, bool titled) {
    page_lines(p, 2, "warning: ", summary_warnings(rows, titled));
}
