#include "harness/cli/cli.h"

#include "harness/report/comparison.h"
#include "harness/report/summary.h"
#include "harness/store/run_document.h"

#include <stdlib.h>

bool cli_parse_threshold(const char *value, double *out, tl_error *err) {
    char *unit = NULL;
    *out = (value ? strtod(value, &unit) : 5) / 100;
    return !value || (unit != value && string_equal(unit, "%") && *out >= 0 && *out <= 100) ||
           error_set(err, "--threshold takes a percentage such as 5%%, not '%s'", value);
}

static bool finished(const json_t *document) {
    return json_run_finished(json_object_get(document, "run"));
}

static bool is_tuning(const json_t *document) {
    return string_equal(json_get_text(json_object_get(document, "run"), "kind"), "tune");
}

static json_int_t of_run(const json_t *document, const char *key) {
    return json_get_integer(json_object_get(document, "run"), key);
}

/* What a shard lacks would count as new, and pass at any speed. */
static bool check_base_covers(const options *o, const json_t *base, const json_t *newer,
                              tl_error *err) {
    return !of_run(base, "shard") || o->allow_missing ||
           (of_run(base, "shard") == of_run(newer, "shard") &&
            of_run(base, "shard_count") == of_run(newer, "shard_count")) ||
           error_set(err,
                     "%s has no baseline for some of %s; merge its shards, or give --allow-missing",
                     o->operands.items[0], o->operands.items[1]);
}

static json_t *load_whole(const options *o, const char *name, tl_error *err) {
    json_t *document = cli_load_run(o, name, err);
    if (of_run(document, "shard"))
        cli_warn("warning: %s is only shard %lld of %lld; `tlbench merge` joins them all", name,
                 of_run(document, "shard"), of_run(document, "shard_count"));
    if (!document || run_document_is_whole(document, err) || error_prefix(err, "%s", name))
        return document;
    json_decref(document);
    return NULL;
}

static int gate(const options *o, const json_t *base, const json_t *newer,
                const comparison_rules *rules) {
    tl_error err;
    if (!finished(base) || !finished(newer)) {
        cli_warn("the run %s did not finish, so it cannot be compared",
                 o->operands.items[finished(base)]);
        json_t *problems =
            summary_notes(json_object_get(finished(base) ? newer : base, "run"), "problem");
        for (size_t i = 0; i < json_array_size(problems); i++)
            cli_warn("%s", json_string_value(json_array_get(problems, i)));
        json_decref(problems);
        return EXIT_NOT_RUN;
    }
    if (is_tuning(base) || is_tuning(newer)) {
        cli_warn("%s is a run of tune, which has many candidates for each case; compare two runs "
                 "of `run`, one of them with --untuned",
                 o->operands.items[!is_tuning(base)]);
        return EXIT_USAGE;
    }
    if (!check_base_covers(o, base, newer, &err))
        return cli_fail(EXIT_NOT_RUN, &err);
    json_t *document = comparison_make(base, newer, rules, &err);
    if (!document)
        return cli_fail(err.kind == ERROR_UNAVAILABLE ? EXIT_NOT_RUN : EXIT_USAGE, &err);
    return cli_write_comparison(o, document, comparison_exit_code(document));
}

int cli_compare(options *o) {
    comparison_rules rules = {.allow_missing = o->allow_missing,
                              .allow_different = o->allow_different};
    json_t *base = NULL, *newer = NULL;
    tl_error err;
    bool ok = (o->operands.count >= 2 || error_set(&err, "compare takes two runs: BASE NEW")) &&
              cli_most_operands(o, 2, &err) &&
              cli_parse_threshold(o->threshold, &rules.threshold, &err) &&
              (base = load_whole(o, o->operands.items[0], &err)) &&
              (newer = load_whole(o, o->operands.items[1], &err));
    int code = ok ? gate(o, base, newer, &rules) : cli_fail(EXIT_USAGE, &err);
    json_decref(base);
    json_decref(newer);
    return code;
}
