/* JUnit XML: a suite for each kernel and place, and a test for each result. */
#include "base/numbering.h"
#include "base/printable.h"
#include "harness/analysis/times.h"
#include "harness/model/result_names.h"
#include "harness/report/comparison_words.h"
#include "harness/report/failure_words.h"
#include "harness/report/layout.h"
#include "harness/report/report.h"
#include "harness/report/summary.h"
#include "harness/report/total_words.h"

#include <math.h>
#include <stdlib.h>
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

/* The tests of one kernel in one place. Starts as {0}. */
typedef struct {
    container tests;
    const char *name;
    numbering cases;
    ARRAY(size_t) uses; /* of each case's name */
    arena pool;
} kernel_suite;

/* Readers keep one test of each name. A seed would give a test a new name in every run. */
static const char *unique_name(kernel_suite *suite, const char *name) {
    size_t index = numbering_add(&suite->cases, name, strlen(name));
    while (index >= suite->uses.count)
        ARRAY_PUSH(&suite->uses, 0);
    size_t count = ++suite->uses.items[index];
    return count > 1 ? arena_format(&suite->pool, "%s (%zu)", name, count) : name;
}

static void add_case(kernel_suite *suite, const stored_result *row, test t) {
    if (!suite->name)
        suite->name =
            arena_format(&suite->pool, "%s on %s", row->kernel, result_place(&suite->pool, row));
    t.name = unique_name(suite, result_case(&suite->pool, row));
    add_test(&suite->tests, suite->name, &t);
}

static void close_kernel_suite(container *all, kernel_suite *suite) {
    add_suite(all, &suite->tests, suite->name ? suite->name : "");
    numbering_free(&suite->cases);
    free(suite->uses.items);
    arena_free(&suite->pool);
}

static void finish(container *all, text *out) {
    text_append(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    close_container(all, "testsuites", "tlbench", "", out);
}

static const char *describe_pass(arena *pool, const stored_result *row) {
    text out = {0};
    if (*row->precision)
        text_printf(&out, "at its declared precision %s\n", row->precision);
    if (!isnan(row->max_rel_error))
        text_printf(&out, "error %.2g of %.2g allowed\n", row->max_rel_error, row->error_limit);
    if (result_time(row) > 0)
        text_printf(&out, "time %s +/- %s\n", format_time(result_time(row)).text,
                    format_share(result_margin(row)).text);
    if (row->baseline_ratio > 0)
        text_printf(&out, "%s the speed of %s on %s\n", format_ratio(row->baseline_ratio).text,
                    row->baseline_kernel, row->baseline_device);
    text_append(&out, row->warnings);
    return text_finish(&out, pool);
}

static const char *describe_failure(arena *pool, const stored_result *row) {
    text out = {0};
    text_append(&out, row->reason);
    text_separate(&out, "\n");
    if (*row->detail)
        text_printf(&out, "%s\n", row->detail);
    text_append(&out, result_command(pool, row));
    if (row->smallest && *row->smallest->reproduce)
        text_printf(&out, "\nsmallest: %s", row->smallest->reproduce);
    return text_finish(&out, pool);
}

static test test_of_result(arena *pool, const stored_result *row) {
    return (test){.file = row->builtin ? "" : row->kernel,
                  .type = STATUS_NAMES[row->status],
                  .message = row->reason,
                  .body = (result_failed(row) ? describe_failure : describe_pass)(pool, row),
                  .outcome = row->status == STATUS_PASS   ? TEST_PASSED
                             : row->status == STATUS_SKIP ? TEST_SKIPPED
                             : row->status == STATUS_FAIL ? TEST_FAILURE
                                                          : TEST_ERROR,
                  .ns = result_time(row)};
}

/* A run that is no pass must not look like one, though each of its results passed. */
static void add_problems(container *all, arena *pool, const stored_run *run) {
    string_list problems = summary_problems(pool, run);
    container suite = {0};
    if (!problems.count && !verdict_is_good(run_verdict(run)) &&
        !results_find(run->results, result_failed))
        summary_add(pool, &problems, "The run is incomplete.");
    FOR_EACH (line, problems)
        add_test(&suite, "tlbench", &(test){line, "", "incomplete", line, line, TEST_ERROR, NAN});
    if (problems.count)
        add_suite(all, &suite, "tlbench");
}

/* As the output of a suite without tests, since a total is no verdict. */
static void add_totals(container *all, arena *pool, const stored_run *run) {
    string_list lines = total_lines(pool, run);
    container suite = {0};
    if (!lines.count)
        return;
    text_append(&suite.contents, "    <system-out>");
    FOR_EACH (line, lines)
        append_escaped(&suite.contents, arena_format(pool, "%s\n", line));
    text_append(&suite.contents, "</system-out>\n");
    add_suite(all, &suite, "totals");
}

void report_junit(const stored_run *run, const report_style *style, text *out) {
    arena pool = {0};
    container all = {0};
    result_groups groups = results_by_kernel_and_place(&pool, run->results);
    (void)style;
    add_problems(&all, &pool, run);
    FOR_EACH (rows, groups) {
        kernel_suite suite = {0};
        FOR_EACH (row, rows)
            add_case(&suite, row, test_of_result(&suite.pool, row));
        close_kernel_suite(&all, &suite);
    }
    add_totals(&all, &pool, run);
    finish(&all, out);
    arena_free(&pool);
}

/* What does not gate, and is no pass either, is skipped. */
static test test_of_entry(arena *pool, const comparison_entry *entry) {
    const stored_result *newer = entry->newer;
    const char *verdict = CHANGE_NAMES[entry->verdict],
               *figures = comparison_figures(pool, entry, ASPECT_VERDICT);
    const char *message = arena_format(pool, "%s%s%s", verdict, *figures ? ": " : "", figures);
    bool is_new_failure = newer && entry->verdict == CHANGE_NEW_FAILURE;
    return (test){.file = newer && !newer->builtin ? newer->kernel : "",
                  .type = verdict,
                  .message = message,
                  .body = is_new_failure ? describe_failure(pool, newer) : message,
                  .outcome = entry->gates           ? TEST_FAILURE
                             : result_passed(newer) ? TEST_PASSED
                                                    : TEST_SKIPPED,
                  .ns = result_time(newer)};
}

void report_comparison_junit(const run_comparison *compared, const report_style *style, text *out) {
    arena pool = {0};
    container all = {0};
    entry_groups groups = comparison_group(&pool, compared->entries, false);
    (void)style;
    FOR_EACH (entries, groups) {
        kernel_suite suite = {0};
        FOR_EACH (entry, entries)
            add_case(&suite, entry->subject, test_of_entry(&suite.pool, entry));
        close_kernel_suite(&all, &suite);
    }
    finish(&all, out);
    arena_free(&pool);
}
