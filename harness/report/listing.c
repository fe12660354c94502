#include "harness/report/listing.h"

#include "harness/report/layout.h"
#include "harness/report/listing_ops.h"
#include "harness/store/record_json.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const char *const LIST_SUBJECT_NAMES[LIST_SUBJECT_COUNT] = {[LIST_OPS] = "ops",
                                                            [LIST_KERNELS] = "kernels",
                                                            [LIST_SUITES] = "suites",
                                                            [LIST_RUNS] = "runs",
                                                            [LIST_SUPPORT] = "support"};

static json_t *backends_json(const listing *list, unsigned set) {
    json_t *names = json_array();
    for (; set; set &= set - 1)
        json_array_append_new(names, json_string(list->backends[__builtin_ctz(set)]));
    return names;
}

static json_t *kernel_json(const listing *list, const listed_kernel *listed) {
    const kernel *k = listed->k;
    json_t *clauses = json_array();
    for (size_t i = 0; i < k->clause_count; i++)
        json_array_append_new(clauses, json_string(k->clauses[i]->source));
    return json_pack("{ss ss ss so so so}", "name", k->name, "op", k->op->name, "language",
                     LANGUAGES[k->source.language].name, "dtypes", listing_dtypes_json(k->dtypes),
                     "backends", backends_json(list, listed->backends), "require", clauses);
}

static json_t *suite_json(const listed_suite *s) {
    return json_pack("{ss sI so}", "name", s->name, "cases", (json_int_t)s->cases, "description",
                     json_text(s->description));
}

static json_t *support_json(const listing *list, const listed_support *row) {
    return json_pack("{ss so so}", "op", row->op->name, "dtypes", listing_dtypes_json(row->dtypes),
                     "backends", backends_json(list, row->backends));
}

static json_t *item_json(const listing *list, size_t i) {
    switch (list->subject) {
    case LIST_OPS: return listing_op_json(&list->ops[i]);
    case LIST_KERNELS: return kernel_json(list, &list->kernels[i]);
    case LIST_SUITES: return suite_json(&list->suites[i]);
    case LIST_RUNS: return record_json(&RUN_TYPE, list->runs[i]);
    default: return support_json(list, &list->support[i]);
    }
}

void report_listing_json(const listing *list, text *out) {
    json_t *items = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(items, item_json(list, i));
    report_json_member(LIST_SUBJECT_NAMES[list->subject], items, out);
}

static void print_kernel(const listing *list, const listed_kernel *listed, bool in_full,
                         text *out) {
    const kernel *k = listed->k;
    arena pool = {0};
    text backends = {0}, clauses = {0};
    for (unsigned left = listed->backends; left; left &= left - 1) {
        text_separate(&backends, ", ");
        text_append(&backends, list->backends[__builtin_ctz(left)]);
    }
    layout_line(out, 0, "%-30s %-20s %s", k->name, listing_dtypes_text(&pool, k->dtypes),
                text_finish(&backends, &pool));
    for (size_t i = 0; in_full && i < k->clause_count; i++) {
        text_separate(&clauses, ", ");
        text_append(&clauses, k->clauses[i]->source);
    }
    if (clauses.length)
        layout_line(out, 2, "requires %s", text_finish(&clauses, &pool));
    arena_free(&pool);
}

static void print_kernels(const listing *list, bool in_full, text *out) {
    layout_line(out, 0, "%-30s %-20s %s", "kernel", "dtypes", "backends");
    for (size_t i = 0; i < list->count; i++)
        print_kernel(list, &list->kernels[i], in_full, out);
}

static void print_suites(const listing *list, text *out) {
    layout_line(out, 0, "%-12s %5s  %s", "suite", "cases", "description");
    for (const listed_suite *s = list->suites; s < list->suites + list->count; s++) {
        char label[64];
        snprintf(label, sizeof(label), "%-12s %5zu ", s->name, s->cases);
        layout_beside(out, label, s->description ? s->description : "");
    }
}

static void print_runs(const listing *list, text *out) {
    enum { COMMAND_WIDTH = 29 };
    layout_line(out, 0, "%5s %-16s %-12s %6s %6s %7s %11s %s", "run", "started (UTC)", "label",
                "passed", "failed", "skipped", "exit", "command");
    for (size_t i = 0; i < list->count; i++) {
        const stored_run *run = list->runs[i];
        const char *started = run->started_at, *typed = strchrnul(run->command, ' ');
        const char code[] = {(char)('0' + (run->exit_code & 7)), '\0'};
        text_printf(out, "%5" PRId64 " %-10.10s %-5.5s ", run->id, started,
                    started + MIN(strlen(started), strlen("2000-01-01T")));
        layout_cell(out, run->label, 12);
        text_printf(out, " %6" PRId64 " %6" PRId64 " %7" PRId64 " %11s ", run->passed, run->failed,
                    run->skipped, run_finished(run) ? code : STATE_NAMES[run->state]);
        layout_cell(out, typed + (*typed != '\0'), COMMAND_WIDTH);
        layout_end_row(out);
    }
}

static void print_support(const listing *list, text *out) {
    arena pool = {0};
    text_append(out, "| op | dtypes |");
    for (size_t i = 0; i < list->backend_count; i++)
        text_printf(out, " %s |", list->backends[i]);
    text_append(out, "\n|---|---|");
    for (size_t i = 0; i < list->backend_count; i++)
        text_append(out, "---|");
    for (const listed_support *row = list->support; row < list->support + list->count; row++) {
        text_printf(out, "\n| `%s` | %s |", row->op->name, listing_dtypes_text(&pool, row->dtypes));
        for (size_t i = 0; i < list->backend_count; i++)
            text_append(out, row->backends >> i & 1 ? " yes |" : " no |");
    }
    text_append(out, "\n");
    arena_free(&pool);
}

void report_listing_table(const listing *list, const report_style *style, text *out) {
    bool in_full = list->is_for_one_op || style->verbose;
    if (list->subject == LIST_OPS)
        listing_print_ops(list, in_full, out);
    else if (list->subject == LIST_KERNELS)
        print_kernels(list, in_full, out);
    else if (list->subject == LIST_SUITES)
        print_suites(list, out);
    else if (list->subject == LIST_RUNS)
        print_runs(list, out);
    else
        print_support(list, out);
}
