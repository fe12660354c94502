#include "harness/cli/list.h"

#include "harness/load/kernel_load.h"
#include "harness/load/op_lookup.h"
#include "harness/load/suite.h"
#include "harness/report/layout.h"
#include "harness/store/run_document.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

json_t *list_dtypes_json(unsigned set) {
    json_t *names = json_array();
    for (; set; set &= set - 1)
        json_array_append_new(names, json_string(DTYPES[__builtin_ctz(set)].name));
    return names;
}

const char *list_join(arena *pool, const json_t *strings) {
    text out = {0};
    for (size_t i = 0; i < json_array_size(strings); i++) {
        text_separate(&out, ", ");
        text_append(&out, json_string_value(json_array_get(strings, i)));
    }
    return text_finish(&out, pool);
}

void list_print_beside(const char *label, const char *paragraph, text *out) {
    size_t start = out->length, width = strlen(label);
    layout_line(out, (int)width + 1, "%s", *paragraph ? paragraph : "-");
    memcpy(out->data + start, label, MIN(width, out->length - start));
}

/* A bit for each of BACKENDS that can build the kernel. */
static unsigned backends_of(const kernel *k) {
    unsigned set = 0;
    for (int i = 0; BACKENDS[i]; i++) {
        device_info any = {.languages = BACKENDS[i]->languages};
        string_copy(any.backend, sizeof(any.backend), BACKENDS[i]->name);
        set |= (unsigned)kernel_runs_on(k, &any) << i;
    }
    return set;
}

static json_t *backends_json(unsigned set) {
    json_t *names = json_array();
    for (; set; set &= set - 1)
        json_array_append_new(names, json_string(BACKENDS[__builtin_ctz(set)]->name));
    return names;
}

static json_t *gather_kernels(options *o, const op_spec *only, tl_error *err) {
    kernel_list kernels = {0};
    const kernel_loader loader = {.pool = &o->pool};
    bool ok = kernels_load_builtin(&loader, only, &kernels, err) &&
              (!o->baselines || kernels_load_baselines(&loader, only, &kernels, err));
    json_t *all = ok ? json_array() : NULL;
    for (size_t i = 0; ok && i < kernels.count; i++) {
        const kernel *k = kernels.items[i];
        json_t *clauses = json_array();
        for (size_t j = 0; j < k->clause_count; j++)
            json_array_append_new(clauses, json_string(k->clauses[j]->source));
        json_array_append_new(all,
                              json_pack("{ss ss ss so so so}", "name", k->name, "op", k->op->name,
                                        "language", LANGUAGE_NAMES[k->source.language], "dtypes",
                                        list_dtypes_json(k->dtypes), "backends",
                                        backends_json(backends_of(k)), "require", clauses));
    }
    free(kernels.items);
    return all;
}

static void print_kernels(const json_t *items, bool in_full, text *out) {
    arena pool = {0};
    layout_line(out, 0, "%-30s %-20s %s", "kernel", "dtypes", "backends");
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *k = json_array_get(items, i), *clauses = json_object_get(k, "require");
        layout_line(out, 0, "%-30s %-20s %s", json_get_text(k, "name"),
                    list_join(&pool, json_object_get(k, "dtypes")),
                    list_join(&pool, json_object_get(k, "backends")));
        if (in_full && json_array_size(clauses))
            layout_line(out, 2, "requires %s", list_join(&pool, clauses));
    }
    arena_free(&pool);
}

static json_t *gather_suites(options *o, const op_spec *only, tl_error *err) {
    string_list names = {0};
    json_t *all = json_array();
    suite_builtin_names(&o->pool, &names);
    for (size_t i = 0; all && i < names.count; i++) {
        suite s = {0};
        json_int_t cases = 0;
        if (!suite_load(&o->pool, names.items[i], 1, &s, err)) {
            json_decref(all);
            all = NULL;
        }
        for (size_t j = 0; all && j < s.cases.count; j++)
            cases += !only || s.cases.items[j].op == only;
        if (cases)
            json_array_append_new(all, json_pack("{ss sI so}", "name", names.items[i], "cases",
                                                 cases, "description", json_text(s.description)));
        free(s.cases.items);
    }
    free(names.items);
    return all;
}

static void print_suites(const json_t *items, bool in_full, text *out) {
    (void)in_full;
    layout_line(out, 0, "%-12s %5s  %s", "suite", "cases", "description");
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *s = json_array_get(items, i);
        char label[64];
        snprintf(label, sizeof(label), "%-12s %5lld ", json_get_text(s, "name"),
                 json_get_integer(s, "cases"));
        list_print_beside(label, json_get_text(s, "description"), out);
    }
}

static json_t *gather_runs(options *o, const op_spec *only, tl_error *err) {
    if (only) {
        error_set(err, "--op does not apply to runs");
        return NULL;
    }
    store *db = store_open_for_reading(cli_database(o), err);
    json_t *runs = db ? store_list_runs(db, err) : NULL;
    store_close(db);
    return runs;
}

static void print_runs(const json_t *items, bool in_full, text *out) {
    enum { COMMAND_WIDTH = 29 };
    (void)in_full;
    layout_line(out, 0, "%5s %-16s %-12s %6s %6s %7s %11s %s", "run", "started (UTC)", "label",
                "passed", "failed", "skipped", "exit", "command");
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *run = json_array_get(items, i);
        const char *started = json_get_text(run, "started_at");
        const char *typed = strchrnul(json_get_text(run, "command"), ' ');
        const char code[] = {(char)('0' + (json_get_integer(run, "exit_code") & 7)), '\0'};
        text_printf(out, "%5lld %-10.10s %-5.5s ", json_get_integer(run, "id"), started,
                    started + MIN(strlen(started), strlen("2000-01-01T")));
        layout_cell(out, json_get_text(run, "label"), 12);
        text_printf(out, " %6lld %6lld %7lld %11s ", json_get_integer(run, "passed"),
                    json_get_integer(run, "failed"), json_get_integer(run, "skipped"),
                    json_run_finished(run) ? code : json_get_text(run, "state"));
        layout_cell(out, typed + (*typed != '\0'), COMMAND_WIDTH);
        layout_end_row(out);
    }
}

/* One row for each set of the op's dtypes that the same backends serve. */
static void add_support(const op_spec *op, const kernel_list *kernels, json_t *rows) {
    unsigned served[DTYPE_COUNT] = {0};
    for (size_t i = 0; i < kernels->count; i++)
        for (dtype type = 0; kernels->items[i]->op == op && type < DTYPE_COUNT; type++)
            served[type] |=
                kernels->items[i]->dtypes >> type & 1 ? backends_of(kernels->items[i]) : 0;
    for (unsigned left = op->dtypes; left;) {
        unsigned backends = served[__builtin_ctz(left)], alike = 0;
        for (dtype type = 0; type < DTYPE_COUNT; type++)
            alike |= served[type] == backends ? left & 1U << type : 0;
        json_array_append_new(rows, json_pack("{ss so so}", "op", op->name, "dtypes",
                                              list_dtypes_json(alike), "backends",
                                              backends_json(backends)));
        left &= ~alike;
    }
}

static json_t *gather_support(options *o, const op_spec *only, tl_error *err) {
    kernel_list kernels = {0};
    size_t count = 0;
    const op_spec *ops = op_catalogue(&count);
    bool ok = kernels_load_builtin(&(kernel_loader){.pool = &o->pool}, only, &kernels, err);
    json_t *rows = ok ? json_array() : NULL;
    for (const op_spec *op = ops; ok && op < ops + count; op++)
        if (!only || op == only)
            add_support(op, &kernels, rows);
    free(kernels.items);
    return rows;
}

static bool has_string(const json_t *strings, const char *wanted) {
    for (size_t i = 0; i < json_array_size(strings); i++)
        if (string_equal(json_string_value(json_array_get(strings, i)), wanted))
            return true;
    return false;
}

static void print_support(const json_t *items, bool in_full, text *out) {
    arena pool = {0};
    (void)in_full;
    text_append(out, "| op | dtypes |");
    for (const backend *const *api = BACKENDS; *api; api++)
        text_printf(out, " %s |", (*api)->name);
    text_append(out, "\n|---|---|");
    for (const backend *const *api = BACKENDS; *api; api++)
        text_append(out, "---|");
    for (size_t i = 0; i < json_array_size(items); i++) {
        const json_t *row = json_array_get(items, i), *served = json_object_get(row, "backends");
        text_printf(out, "\n| `%s` | %s |", json_get_text(row, "op"),
                    list_join(&pool, json_object_get(row, "dtypes")));
        for (const backend *const *api = BACKENDS; *api; api++)
            text_append(out, has_string(served, (*api)->name) ? " yes |" : " no |");
    }
    text_append(out, "\n");
    arena_free(&pool);
}

static const struct noun {
    const char *name;
    list_gatherer *gather;
    list_printer *print;
} NOUNS[] = {
    {"ops", list_gather_ops, list_print_ops},   {"kernels", gather_kernels, print_kernels},
    {"suites", gather_suites, print_suites},    {"runs", gather_runs, print_runs},
    {"support", gather_support, print_support},
};

static const struct noun *find_noun(const options *o, tl_error *err) {
    const char *names[COUNT_OF(NOUNS)];
    if (!o->operands.count) {
        error_set(err, "say what to list: ops, kernels, suites, runs or support");
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(NOUNS); i++)
        if (string_equal(names[i] = NOUNS[i].name, o->operands.items[0]))
            return &NOUNS[i];
    error_unknown_name(err, "list", o->operands.items[0], names, COUNT_OF(names));
    return NULL;
}

int cli_list(options *o) {
    tl_error err;
    const struct noun *noun = cli_most_operands(o, 1, &err) ? find_noun(o, &err) : NULL;
    const op_spec *only = noun && o->op ? op_find(o->op, &err) : NULL;
    json_t *items = noun && (only || !o->op) ? noun->gather(o, only, &err) : NULL;
    if (!items)
        return cli_fail(EXIT_USAGE, &err);
    if (cli_wants_json(o))
        return cli_write_json(o, json_pack("{so}", noun->name, items), EXIT_PASSED);
    text out = {0};
    noun->print(items, only || o->verbose, &out);
    json_decref(items);
    return cli_write(o, &out, EXIT_PASSED);
}
