/* Failures as GitHub Actions' workflow commands, which it shows on the kernel's file. */
#include "base/file.h"
#include "base/printable.h"
#include "harness/report/comparison.h"
#include "harness/report/diagnoses.h"
#include "harness/report/results.h"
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
static const char *file_of(annotator *a, const char *kernel) {
    const char *workspace = getenv("GITHUB_WORKSPACE"), *mark = strrchr(kernel, '#');
    if (mark && !file_exists(path_join(&a->pool, a->folder, kernel)))
        kernel = arena_copy(&a->pool, kernel, (size_t)(mark - kernel));
    char *root = workspace ? realpath(workspace, NULL) : NULL,
         *full = realpath(path_join(&a->pool, a->folder, kernel), NULL);
    if (root && full && string_starts_with(full, root) && full[strlen(root)] == '/')
        kernel = arena_string(&a->pool, full + strlen(root) + 1);
    free(root);
    free(full);
    return kernel;
}

/* The line of the log's first error in `file`, written "file:12" or "file(12)"; else 1. */
static long line_in_log(arena *pool, const char *log, const char *file) {
    const char *name = path_name(file);
    for (const char *rest = log; *rest && *name; rest += strspn(rest, "\n")) {
        const char *line = arena_copy(pool, rest, strcspn(rest, "\n")), *at = strstr(line, name);
        rest += strlen(line);
        bool is_whole_name = at && (at == line || strchr("/ \"", at[-1]));
        at = is_whole_name ? at + strlen(name) : "";
        if ((*at == ':' || *at == '(') && isdigit((unsigned char)at[1]) &&
            strcasestr(line, "error"))
            return MAX(strtol(at + 1, NULL, 10), 1);
    }
    return 1;
}

/* `kernel` is NULL where there is no file. */
static void annotate(annotator *a, const char *kernel, const char *log, const char *title,
                     const char *message) {
    static const char *const IN_MESSAGE = "%\n", *const IN_PROPERTY = "%\n:,";
    if (a->count++ >= MOST_ANNOTATIONS)
        return;
    text_append(a->out, "::error ");
    if (kernel) {
        const char *file = file_of(a, kernel);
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

static void annotate_failures(annotator *a, json_t *failures) {
    for (size_t i = 0; i < json_array_size(failures); i++) {
        const json_t *failure = json_array_get(failures, i);
        const char *kernel = json_get_text(failure, "kernel");
        text lines = {0};
        failure_describe(failure, &lines);
        annotate(a, json_get_flag(failure, "builtin") ? NULL : kernel, text_string(&lines),
                 arena_format(&a->pool, "%s: %s on %s, %s", json_get_text(failure, "status"),
                              kernel, json_get_text(failure, "place"),
                              json_get_text(failure, "extent")),
                 arena_format(&a->pool, "%.*s%s%s", MOST_MESSAGE_BYTES, text_string(&lines),
                              lines.length > MOST_MESSAGE_BYTES ? "...\n" : "",
                              json_get_text(failure, "command")));
        text_free(&lines);
    }
    json_decref(failures);
}

static annotator annotator_for(const json_t *run, text *out) {
    const char *folder = json_get_text(run, "folder");
    return (annotator){.folder = *folder ? folder : ".", .out = out};
}

void report_annotations(const json_t *document, const report_style *style, text *out) {
    const json_t *run = json_object_get(document, "run");
    annotator a = annotator_for(run, out);
    json_t *problems = summary_problems(run);
    (void)style;
    annotate_failures(&a, failures_summarise(json_object_get(document, "results")));
    for (size_t i = 0; i < json_array_size(problems); i++)
        annotate(&a, NULL, "", "tlbench", json_string_value(json_array_get(problems, i)));
    json_decref(problems);
    arena_free(&a.pool);
}

static bool gates_without_failing(const json_t *entry) {
    return comparison_gates(entry) && !string_equal(json_get_text(entry, "verdict"), "new_failure");
}

/* The entries share a kernel, a place and a verdict. */
static void annotate_entries(annotator *a, const json_t *entries) {
    const json_t *first = json_array_get(entries, 0);
    const char *verdict = json_get_text(first, "verdict");
    text lines = {0};
    size_t told = 0;
    for (; told < json_array_size(entries) && lines.length < MOST_MESSAGE_BYTES; told++) {
        const json_t *entry = json_array_get(entries, told);
        const char *figures = comparison_figures(&a->pool, entry, verdict);
        text_printf(&lines, "%s%s: %s", told ? "\n" : "", result_case(&a->pool, entry),
                    *figures ? figures : "not in the new run");
    }
    if (told < json_array_size(entries))
        text_printf(&lines, "\nand %zu more", json_array_size(entries) - told);
    annotate(a,
             json_get_flag(json_object_get(first, "base"), "builtin")
                 ? NULL
                 : json_get_text(first, "kernel"),
             "", arena_format(&a->pool, "%s: %s", verdict, comparison_subject(&a->pool, first)),
             text_string(&lines));
    text_free(&lines);
}

void report_comparison_annotations(const json_t *document, const report_style *style, text *out) {
    static const char *const KEYS[] = {"kernel", "device", "sanitizer", "verdict", NULL};
    annotator a = annotator_for(json_object_get(document, "new"), out);
    json_t *gating = results_where(json_object_get(document, "results"), gates_without_failing),
           *groups = results_group(gating, KEYS);
    (void)style;
    annotate_failures(&a, comparison_failures(document));
    for (size_t i = 0; i < json_array_size(groups); i++)
        annotate_entries(&a, json_array_get(groups, i));
    json_decref(groups);
    json_decref(gating);
    arena_free(&a.pool);
}
