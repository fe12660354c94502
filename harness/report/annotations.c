/* Failures as GitHub Actions' workflow commands, which it shows on the kernel's file. */
#include "base/file.h"
#include "base/printable.h"
#include "harness/model/result_names.h"
#include "harness/report/comparison_words.h"
#include "harness/report/failure_words.h"
#include "harness/report/report.h"
#include "harness/report/summary.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ANNOTATIONS = 50, MOST_MESSAGE_BYTES = 3000 };

typedef struct {
    const char *folder; /* where the run started */
    text *out;
    size_t count;
    arena pool;
} annotator;

static void append_encoded(text *out, const char *string, const char *special) {
    text plain = {0};
    printable_append(&plain, string, strlen(string), true);
    actions_defuse_commands(&plain);
    for (const char *c = text_string(&plain); *c; c++)
        text_printf(out, strchr(special, *c) ? "%%%02X" : "%c", *c);
    text_free(&plain);
}

/* The file of "file.yaml#name", from the root of the checkout, as GitHub wants it. */
static const char *file_of(annotator *a, const char *kernel_name) {
    const char *workspace = getenv("GITHUB_WORKSPACE"), *mark = strrchr(kernel_name, '#');
    if (mark && !file_exists(path_join(&a->pool, a->folder, kernel_name)))
        kernel_name = arena_copy(&a->pool, kernel_name, (size_t)(mark - kernel_name));
    char *root = workspace ? realpath(workspace, NULL) : NULL,
         *full = realpath(path_join(&a->pool, a->folder, kernel_name), NULL);
    if (root && full && string_starts_with(full, root) && full[strlen(root)] == '/')
        kernel_name = arena_string(&a->pool, full + strlen(root) + 1);
    free(root);
    free(full);
    return kernel_name;
}

/* The line of the log's first error in `file`, or of a log that is only a place, written "file:12"
 * or "file(12)"; else 1. */
static long line_in_log(arena *pool, const char *log, const char *file) {
    const char *name = path_name(file);
    for (const char *rest = log; *rest && *name; rest += strspn(rest, "\n")) {
        const char *line = arena_copy(pool, rest, strcspn(rest, "\n")), *at = strstr(line, name);
        rest += strlen(line);
        bool is_whole_name = at && (at == line || strchr("/ \"", at[-1]));
        at = is_whole_name ? at + strlen(name) : "";
        if ((*at == ':' || *at == '(') && isdigit((unsigned char)at[1]) &&
            (strcasestr(line, "error") || string_equal(line, log)))
            return MAX(strtol(at + 1, NULL, 10), 1);
    }
    return 1;
}

/* `kernel_name` is NULL where there is no file. */
static void annotate(annotator *a, const char *kernel_name, const char *log, const char *title,
                     const char *message) {
    static const char *const IN_MESSAGE = "%\n", *const IN_PROPERTY = "%\n:,";
    if (a->count++ >= MOST_ANNOTATIONS)
        return;
    text_append(a->out, "::error ");
    if (kernel_name) {
        const char *file = file_of(a, kernel_name);
        text_append(a->out, "file=");
        append_encoded(a->out, file, IN_PROPERTY);
        text_printf(a->out, ",line=%ld,", line_in_log(&a->pool, log, file));
    }
    text_append(a->out, "title=");
    append_encoded(a->out, title, IN_PROPERTY);
    text_append(a->out, "::");
    append_encoded(a->out, message, IN_MESSAGE);
    text_append(a->out, "\n");
}

static void annotate_failures(annotator *a, result_list rows) {
    failure_list failures = failures_group(&a->pool, rows);
    FOR_EACH (failure, failures) {
        if (failure_is_repeated(rows, &failure))
            continue;
        text lines = {0};
        failure_describe(&failure, &lines);
        annotate(a, failure.example->builtin ? NULL : failure.example->kernel,
                 *failure.shown->place ? failure.shown->place : text_string(&lines),
                 failure_title(&a->pool, &failure),
                 arena_format(&a->pool, "%.*s%s%s", MOST_MESSAGE_BYTES, text_string(&lines),
                              lines.length > MOST_MESSAGE_BYTES ? "...\n" : "",
                              failure_command(&a->pool, &failure)));
        text_free(&lines);
    }
}

static annotator annotator_for(const stored_run *run, text *out) {
    return (annotator){.folder = *run->folder ? run->folder : ".", .out = out};
}

void report_annotations(const stored_run *run, const report_style *style, text *out) {
    annotator a = annotator_for(run, out);
    string_list problems = summary_problems(&a.pool, run);
    (void)style;
    annotate_failures(&a, run->results);
    FOR_EACH (problem, problems)
        annotate(&a, NULL, "", "tlbench", problem);
    arena_free(&a.pool);
}

static void annotate_entries(annotator *a, comparison_entries alike) {
    const comparison_entry *first = alike.items[0];
    text lines = {0};
    size_t told = 0;
    for (; told < alike.count && lines.length < MOST_MESSAGE_BYTES; told++) {
        const comparison_entry *entry = alike.items[told];
        const char *figures = comparison_figures(&a->pool, entry, ASPECT_VERDICT);
        text_printf(&lines, "%s%s: %s", told ? "\n" : "", result_case(&a->pool, entry->subject),
                    *figures ? figures : "not in the new run");
    }
    if (told < alike.count)
        text_printf(&lines, "\nand %zu more", alike.count - told);
    annotate(a, first->base && first->base->builtin ? NULL : first->subject->kernel, "",
             arena_format(&a->pool, "%s: %s", CHANGE_NAMES[first->verdict],
                          comparison_subject(&a->pool, first->subject)),
             text_string(&lines));
    text_free(&lines);
}

void report_comparison_annotations(const run_comparison *compared, const report_style *style,
                                   text *out) {
    annotator a = annotator_for(compared->newer, out);
    comparison_entries gating = {0};
    (void)style;
    FOR_EACH (entry, compared->entries)
        if (entry->gates && entry->verdict != CHANGE_NEW_FAILURE)
            ARENA_PUSH(&a.pool, &gating, entry);
    entry_groups groups = comparison_group(&a.pool, gating, true);
    annotate_failures(&a, comparison_new_failures(&a.pool, compared));
    FOR_EACH (alike, groups)
        annotate_entries(&a, alike);
    arena_free(&a.pool);
}
