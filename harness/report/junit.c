/* JUnit XML: a suite for each kernel and place, and a test for each result. */
#include "base/printable.h"
#include "harness/report/comparison.h"
#include "harness/report/diagnoses.h"
#include "harness/report/layout.h"
#include "harness/report/results.h"
#include "harness/report/summary.h"

#include <math.h>
#include <string.h>

typedef enum { TEST_PASSED, TEST_FAILURE, TEST_ERROR, TEST_SKIPPED, TEST_OUTCOMES } test_outcome;
static const char *const ELEMENTS[TEST_OUTCOMES] = {"system-out", "failure", "error", "skipped"};

typedef struct {
    const char *name, *file, *type, *message, *body; /* the last four may be "" */
    test_outcome outcome;
    double ns;
} test;

/* A suite, or all of them: the counts come first in the file, so the contents wait here. */
typedef struct {
    text contents;
    size_t counts[TEST_OUTCOMES];
} container;

/* Line breaks are references too, or an attribute would lose them. */
static void append_escaped(text *out, const char *string) {
    text plain = {0};
    printable_append(&plain, string, strlen(string), true);
    for (const char *c = text_string(&plain); *c; c++) {
        bool is_special = strchr("<>&\"\n\t", *c) || string_starts_with(c, "#[") ||
                          (c == plain.data && *c == ':');
        text_printf(out, is_special ? "&#%d;" : "%c", *c);
    }
    text_free(&plain);
}

static void append_attribute(text *out, const char *name, const char *value) {
    if (!*value)
        return;
    text_printf(out, " %s=\"", name);
    append_escaped(out, value);
    text_append(out, "\"");
}

static void add_test(container *suite, const char *suite_name, const test *t) {
    text *out = &suite->contents;
    suite->counts[t->outcome]++;
    text_append(out, "    <testcase");
    append_attribute(out, "classname", suite_name);
    append_attribute(out, "name", t->name);
    append_attribute(out, "file", t->file);
    text_printf(out, " time=\"%.9f\">\n      <%s", t->ns > 0 ? t->ns / 1e9 : 0,
                ELEMENTS[t->outcome]);
    if (t->outcome == TEST_FAILURE || t->outcome == TEST_ERROR)
        append_attribute(out, "type", t->type);
    if (t->outcome != TEST_PASSED)
        append_attribute(out, "message", t->message);
    text_append(out, ">");
    append_escaped(out, t->outcome == TEST_SKIPPED ? "" : t->body);
    text_printf(out, "</%s>\n    </testcase>\n", ELEMENTS[t->outcome]);
}

static void close_container(container *c, const char *element, const char *name, const char *indent,
                            text *out) {
    const size_t *n = c->counts;
    text_printf(out, "%s<%s", indent, element);
    append_attribute(out, "name", name);
    text_printf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n%s%s</%s>\n",
                n[TEST_PASSED] + n[TEST_FAILURE] + n[TEST_ERROR] + n[TEST_SKIPPED], n[TEST_FAILURE],
                n[TEST_ERROR], n[TEST_SKIPPED], text_string(&c->contents), indent, element);
    text_free(&c->contents);
}

static void add_suite(container *all, container *suite, const char *name) {
    for (int i = 0; i < TEST_OUTCOMES; i++)
        all->counts[i] += suite->counts[i];
    close_container(suite, "testsuite", name, "  ", &all->contents);
}

/* Readers keep one test of each name. A seed would give a test a new name in every run. */
static const char *unique_name(arena *pool, json_t *seen, const char *name) {
    json_int_t count = json_get_integer(seen, name) + 1;
    json_object_set_new(seen, name, json_integer(count));
    return count > 1 ? arena_format(pool, "%s (%lld)", name, count) : name;
}

typedef test test_maker(arena *pool, const json_t *row);

static void add_suites(container *all, const json_t *rows, test_maker *make) {
    json_t *groups = results_by_kernel_and_place(rows);
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *group = json_array_get(groups, i), *first = json_array_get(group, 0);
        json_t *seen = json_object();
        container suite = {0};
        arena pool = {0};
        const char *name = arena_format(&pool, "%s on %s", json_get_text(first, "kernel"),
                                        result_place(&pool, first));
        for (size_t j = 0; j < json_array_size(group); j++) {
            test t = make(&pool, json_array_get(group, j));
            t.name = unique_name(&pool, seen, result_case(&pool, json_array_get(group, j)));
            add_test(&suite, name, &t);
        }
        add_suite(all, &suite, name);
        arena_free(&pool);
        json_decref(seen);
    }
    json_decref(groups);
}

static void finish(container *all, text *out) {
    text_append(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    close_container(all, "testsuites", "tlbench", "", out);
}

static const char *describe_stage(arena *pool, const json_t *row) {
    text out = {0};
    if (*json_get_text(row, "precision"))
        text_printf(&out, "at its declared precision %s\n", json_get_text(row, "precision"));
    if (!isnan(json_get_number(row, "max_rel_error")))
        text_printf(&out, "error %.2g of %.2g allowed\n", json_get_number(row, "max_rel_error"),
                    json_get_number(row, "error_limit"));
    if (json_result_time(row) > 0)
        text_printf(&out, "time %s +/- %s\n", format_time(json_result_time(row)).text,
                    format_share(result_margin(row)).text);
    if (json_get_number(row, "baseline_ratio") > 0)
        text_printf(&out, "%s the speed of %s on %s\n",
                    format_ratio(json_get_number(row, "baseline_ratio")).text,
                    json_get_text(row, "baseline_kernel"), json_get_text(row, "baseline_device"));
    text_append(&out, json_get_text(row, "warnings"));
    return text_finish(&out, pool);
}

static const char *describe_failure(arena *pool, const json_t *row) {
    const json_t *smallest = json_object_get(row, "smallest");
    text out = {0};
    text_append(&out, json_get_text(row, "reason"));
    text_separate(&out, "\n");
    if (*json_get_text(row, "detail"))
        text_printf(&out, "%s\n", json_get_text(row, "detail"));
    text_append(&out, failure_command(pool, row));
    if (*json_get_text(smallest, "reproduce"))
        text_printf(&out, "\nsmallest: %s", json_get_text(smallest, "reproduce"));
    return text_finish(&out, pool);
}

static test test_of_result(arena *pool, const json_t *row) {
    const char *status = json_get_text(row, "status");
    return (test){.file = json_get_flag(row, "builtin") ? "" : json_get_text(row, "kernel"),
                  .type = status,
                  .message = json_get_text(row, "reason"),
                  .body = (json_result_failed(row) ? describe_failure : describe_stage)(pool, row),
                  .outcome = json_result_passed(row)        ? TEST_PASSED
                             : json_result_skipped(row)     ? TEST_SKIPPED
                             : string_equal(status, "fail") ? TEST_FAILURE
                                                            : TEST_ERROR,
                  .ns = json_result_time(row)};
}

/* A run that is no pass must not look like one, though each of its results passed. */
static void add_problems(container *all, const json_t *run, const json_t *rows) {
    json_t *problems = summary_problems(run);
    container suite = {0};
    if (!json_array_size(problems) && string_equal(summary_verdict(run, rows), "INCOMPLETE"))
        summary_add(problems, "The run is incomplete.");
    for (size_t i = 0; i < json_array_size(problems); i++) {
        const char *line = json_string_value(json_array_get(problems, i));
        add_test(&suite, "tlbench", &(test){line, "", "incomplete", line, line, TEST_ERROR, NAN});
    }
    if (json_array_size(problems))
        add_suite(all, &suite, "tlbench");
    json_decref(problems);
}

void report_junit(const json_t *document, const report_style *style, text *out) {
    const json_t *rows = json_object_get(document, "results");
    container all = {0};
    (void)style;
    add_problems(&all, json_object_get(document, "run"), rows);
    add_suites(&all, rows, test_of_result);
    finish(&all, out);
}

/* What does not gate, and is no pass either, is skipped. */
static test test_of_entry(arena *pool, const json_t *entry) {
    const json_t *newer = json_object_get(entry, "new");
    const char *verdict = json_get_text(entry, "verdict"),
               *figures = comparison_figures(pool, entry, verdict);
    const char *message = arena_format(pool, "%s%s%s", verdict, *figures ? ": " : "", figures);
    return (test){
        .file =
            json_is_false(json_object_get(newer, "builtin")) ? json_get_text(entry, "kernel") : "",
        .type = verdict,
        .message = message,
        .body = string_equal(verdict, "new_failure") ? describe_failure(pool, newer) : message,
        .outcome = comparison_gates(entry)     ? TEST_FAILURE
                   : json_result_passed(newer) ? TEST_PASSED
                                               : TEST_SKIPPED,
        .ns = json_result_time(newer)};
}

void report_comparison_junit(const json_t *document, const report_style *style, text *out) {
    container all = {0};
    (void)style;
    add_suites(&all, json_object_get(document, "results"), test_of_entry);
    finish(&all, out);
}
