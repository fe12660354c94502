/* tune --defines: the stored winners, ready to paste. */
#include "harness/cli/cli.h"

#include "base/printable.h"
#include "harness/commands/tune_winners.h"
#include "harness/report/layout.h"

#include <string.h>

static bool is_among(const string_list *wanted, const char *name) {
    return !wanted->count || string_list_find(wanted, name) >= 0;
}

static bool is_chosen_case(const selection *chosen, const json_t *row) {
    const options *o = chosen->o;
    bool any_shape = !o->sets.count && !o->suites.count && !o->model && !o->inputs.count;
    bool found = false;
    for (const test_case *c = chosen->cases.items; c < chosen->cases.items + chosen->cases.count;
         c++) {
        text shape = {0};
        case_format_params(c, ",", &shape);
        found |= string_equal(DTYPES[c->dtype].name, json_get_text(row, "dtype")) &&
                 (any_shape || string_equal(text_string(&shape), json_get_text(row, "shape")));
        text_free(&shape);
    }
    return found;
}

static void append_block(const json_t *row, text *out) {
    text heading = {0};
    text_printf(&heading, "%s on %s (%s), %s %s: %s", json_get_text(row, "kernel"),
                json_get_text(row, "device_name"), json_get_text(row, "backend"),
                json_get_text(row, "dtype"), json_get_text(row, "shape"),
                format_time(json_get_number(row, "median_ns")).text);
    text_append(out, out->length ? "\n// " : "// ");
    printable_append(out, heading.data, heading.length, false);
    text_append(out, "\n");
    text_free(&heading);
    const json_t *words = json_object_get(row, "overrides");
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *word = json_string_value(json_array_get(words, i));
        const char *equals = strchrnul(word ? word : (word = ""), '=');
        text_printf(out, "#define %.*s ", (int)(equals - word), word);
        printable_append(out, *equals ? equals + 1 : "1", *equals ? strlen(equals + 1) : 1, false);
        text_append(out, "\n");
    }
}

static int write_winners(const options *o, json_t *found) {
    text out = {0};
    for (size_t i = 0; i < json_array_size(found); i++) {
        const json_t *row = json_array_get(found, i);
        if (*json_get_text(row, "fault_of_defaults"))
            cli_warn("note: %s is wrong with its own defaults: %s", json_get_text(row, "kernel"),
                     json_get_text(row, "fault_of_defaults"));
    }
    if (cli_wants_json(o))
        return cli_write_json(o, json_pack("{sO}", "winners", found), EXIT_PASSED);
    for (size_t i = 0; i < json_array_size(found); i++)
        append_block(json_array_get(found, i), &out);
    return cli_write(o, &out, EXIT_PASSED);
}

int cli_print_defines(const options *o, const selection *chosen) {
    winners all;
    tl_error err;
    json_t *found = json_array(), *row;
    const char *key;
    bool ok = winners_load(cli_database(o), &all, &err);
    for (size_t i = 0; ok && i < chosen->files.count; i++) {
        const kernel *k = chosen->files.items[i];
        size_t before = json_array_size(found);
        json_object_foreach (all.latest, key, row)
            if (winner_is_for(row, k) && is_among(&o->backends, json_get_text(row, "backend")) &&
                is_among(&o->devices, json_get_text(row, "device")) && is_chosen_case(chosen, row))
                json_array_append(found, row);
        ok = json_array_size(found) > before ||
             error_set(&err, "%s has no such winner for %s%s", cli_database(o), k->name,
                       winners_are_stale(&all, k) ? ", which has changed since it was tuned"
                                                  : "; tune it without --defines first");
    }
    int code = ok ? write_winners(o, found) : cli_fail(EXIT_NOT_RUN, &err);
    json_decref(found);
    winners_free(&all);
    return code;
}
