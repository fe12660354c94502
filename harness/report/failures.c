#include "harness/report/page.h"

#include "harness/report/failure_words.h"

#include <limits.h>
#include <string.h>

enum { MOST_LOG_LINES = 20 };

/* Our own remarks are wrapped; a compiler's or a tool's lines are not. */
static void print_detail(page *p, const failure_group *failure) {
    const stored_result *shown = failure->shown;
    const char *detail = shown->detail;
    bool is_traceback = failure->example->cause.kind == CAUSE_EXCEPTION;
    if (!shown->has_diagnosis || is_traceback) {
        layout_verbatim(p->out, 4, detail, is_traceback ? INT_MAX : MOST_LOG_LINES);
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

static void print_map(page *p, const stored_map *map) {
    text lines = {0};
    failure_draw_map(map, &lines);
    layout_verbatim(p->out, 4, text_string(&lines), INT_MAX);
    text_free(&lines);
}

static void print_failure(page *p, const failure_group *failure, bool titled) {
    const stored_result *example = failure->example;
    const char *case_line = failure_case_line(&p->pool, failure);
    if (titled)
        layout_line(p->out, 2, "%s", failure_title(&p->pool, failure));
    else
        layout_line(p->out, 2, "%s: %s", STATUS_NAMES[example->status],
                    failure_extent(&p->pool, failure));
    if (failure_is_repeated(p->run->results, failure)) {
        layout_line(p->out, 4, "%s: the same as with the other size of subgroup", example->place);
        text_append(p->out, "\n");
        return;
    }
    if (titled && failure_changed_shape(failure))
        layout_line(p->out, 4, "%s: %s", result_case(&p->pool, example), example->reason);
    if (*case_line)
        layout_line(p->out, 4, "%s", case_line);
    layout_line(p->out, 4, "%s", failure->shown->reason);
    if (*failure->hint)
        layout_line(p->out, 4, "in most larger cases: %s", failure->hint);
    print_detail(p, failure);
    if (p->style->verbose)
        print_map(p, &failure->shown->error_map);
    print_command(p, failure_command(&p->pool, failure));
    text_append(p->out, "\n");
}

void page_failures(page *p, result_list rows, bool titled) {
    failure_list failures = failures_group(&p->pool, rows);
    FOR_EACH (failure, failures)
        print_failure(p, &failure, titled);
}
