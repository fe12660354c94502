#include "harness/report/matching.h"

#include "harness/report/results.h"

/* Not the seed: other inputs take the same time, and a run may draw its seed. Nor a suite's limits,
 * for a comparison tells when those were loosened. */
static const char *const KEYS[] = {"op",     "shape",  "dtype",     "pattern", "variant",
                                   "kernel", "device", "sanitizer", NULL};

static void add_side(json_t *all, const json_t *rows, bool is_new) {
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_copy(json_array_get(rows, i));
        const json_t *options = json_object_get(row, "case_options");
        const char *name = json_get_text(row, "kernel");
        arena pool = {0};
        if (string_starts_with(name, "./"))
            json_object_set_new(row, "kernel", json_string(name + 2));
        json_object_set_new(row, "is_new", json_boolean(is_new));
        json_object_set_new(row, "variant",
                            json_pack("{ss ss sb sI sI}", "name", json_get_text(options, "name"),
                                      "files", result_file_hashes(&pool, row), "unaligned",
                                      json_get_flag(options, "unaligned"), "launches",
                                      json_get_integer(options, "launches"), "workers",
                                      json_get_integer(options, "workers")));
        json_array_append_new(all, row);
        arena_free(&pool);
    }
}

static bool is_new(const json_t *row) {
    return json_get_flag(row, "is_new");
}

static bool is_base(const json_t *row) {
    return !is_new(row);
}

/* Moves the first of `candidates` that agrees on all `keys` into each pair that has no new side. */
static void fill_pairs(json_t *pairs, json_t *candidates, const char *const *keys) {
    for (size_t i = 0; i < json_array_size(pairs); i++) {
        json_t *pair = json_array_get(pairs, i);
        const json_t *base = json_object_get(pair, "base");
        for (size_t j = 0; !json_object_get(pair, "new") && j < json_array_size(candidates); j++) {
            json_t *row = json_array_get(candidates, j);
            bool agrees = true;
            for (const char *const *key = keys; *key; key++)
                agrees &= json_equal(json_object_get(base, *key), json_object_get(row, *key));
            if (agrees) {
                json_object_set(pair, "new", row);
                json_array_remove(candidates, j);
            }
        }
    }
}

/* A run may have a case several times, under other seeds or limits. The most alike go together. */
static void pair_group(const json_t *group, json_t *out) {
    static const char *const PREFERENCES[][3] = {
        {"seed", "case_options"}, {"case_options"}, {"seed"}, {NULL}};
    json_t *bases = results_where(group, is_base), *left = results_where(group, is_new),
           *pairs = json_array();
    for (size_t i = 0; i < json_array_size(bases); i++)
        json_array_append_new(pairs, json_pack("{sO}", "base", json_array_get(bases, i)));
    for (size_t i = 0; i < COUNT_OF(PREFERENCES); i++)
        fill_pairs(pairs, left, PREFERENCES[i]);
    json_array_extend(out, pairs);
    for (size_t i = 0; i < json_array_size(left); i++)
        json_array_append_new(out, json_pack("{sO}", "new", json_array_get(left, i)));
    json_decref(pairs);
    json_decref(left);
    json_decref(bases);
}

json_t *matching_pairs(const json_t *base_rows, const json_t *new_rows) {
    json_t *all = json_array(), *pairs = json_array();
    add_side(all, base_rows, false);
    add_side(all, new_rows, true);
    json_t *groups = results_group(all, KEYS);
    for (size_t i = 0; i < json_array_size(groups); i++)
        pair_group(json_array_get(groups, i), pairs);
    json_decref(groups);
    json_decref(all);
    return pairs;
}
